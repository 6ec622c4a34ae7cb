import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { startOverlay } from '@/lib/content/start-overlay';
import meta from '../meta';
import { createPage } from './page';

export default defineUnlistedScript(() => startOverlay(meta.id, createPage));
