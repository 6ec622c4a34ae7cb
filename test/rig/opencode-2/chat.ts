import * as controls from './page.ts';
import { hungTool, shell } from './scenes.ts';

export default { ...controls, shell, hungCall: hungTool, open: controls.openPaired };
