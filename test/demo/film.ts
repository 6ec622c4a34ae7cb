import { execFileSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';

const fps = 5;

/**
 * Records `action` as a GIF, in real time. Puppeteer's own screencast loses the time during which
 * a page animates faster than the film.
 */
export async function record({ page }, path, action) {
  const [frames, startedAt] = [[], Date.now()];
  let isOver = false;
  async function shoot() {
    while (!isOver) {
      const frame = await page.screenshot({ optimizeForSpeed: true });
      while (frames.length < ((Date.now() - startedAt) / 1000) * fps) frames.push(frame);
      await delay(1000 / fps);
    }
  }
  await Promise.all([
    shoot(),
    action().finally(() => {
      isOver = true;
    }),
  ]);

  const input = ['-f', 'image2pipe', '-framerate', `${fps}`, '-i', '-'];
  const palette = 'split[a][b];[a]palettegen=max_colors=128[p];[b][p]paletteuse=dither=none';
  execFileSync('ffmpeg', ['-y', '-loglevel', 'error', ...input, '-vf', palette, path], {
    input: Buffer.concat(frames),
  });
}
