import { unproxiedDay } from '../chat-day.ts';
import chat from './chat.ts';

export default () => unproxiedDay('open-webui', chat, (id) => `[data-sidebar-chat-id="${id}"] a`);
