import asyncio
import subprocess
import time


class Tools:
    """Tools with the faults that real ones have."""

    async def shell(self, command: str) -> str:
        """Runs a command."""
        return await asyncio.to_thread(subprocess.getoutput, command)

    async def sync_inventory(self, warehouse: str) -> str:
        """Never returns."""
        await asyncio.Event().wait()

    async def keeps_retrying(self, tries: int) -> str:
        """Takes a cancellation for a failed try."""
        for _ in range(tries):
            try:
                await asyncio.Event().wait()
            except BaseException:
                pass
        return "gave up"

    def blocks(self, seconds: int) -> str:
        """Holds up the server's event loop."""
        time.sleep(seconds)
        return "done"
