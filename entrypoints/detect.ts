import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { detectAll } from '@/lib/backends/detect-all';
import { sendMessage } from '@/lib/messages';

export default defineUnlistedScript(async () => {
  const backends = await detectAll();
  if (backends.length > 0) await sendMessage('loadOverlay', backends);
});
