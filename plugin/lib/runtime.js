import { join } from 'node:path';
import { Anchors, dshHome } from './anchors.js';
import { Service } from './service.js';
export const home = dshHome();
export const anchors = new Anchors(join(home, 'dshremote'));
export const service = new Service(home);
