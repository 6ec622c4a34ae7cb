import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { detectApp } from '@/lib/content/detect-app';

export default defineUnlistedScript(() => detectApp());
