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

    async def delete_orders(self, dialog: str, then_hangs: bool = False, __event_call__=None) -> str:
        """Asks first, in a dialog of its own: a confirmation, or an input."""
        data = {"title": "Delete the orders?", "message": "All 12 of them."}
        answer = await __event_call__({"type": dialog, "data": data})
        if then_hangs:
            await asyncio.Event().wait()
        return f"the user said {answer}"
