import { unproxiedDay } from '../chat-day.ts';
import chat from './chat.ts';

export default () => unproxiedDay('openhands', chat, (id) => `a[href*="/conversations/${id}"]`);
