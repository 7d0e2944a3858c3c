import { basename, dirname, join } from 'node:path';
import { below } from './anchors.js';
import { argumentOf } from './caller.js';
import { anchors } from './runtime.js';
const nextSteps = new Set();
export function leavesTheMachine(caller, path) {
    if (basename(path) !== '.git')
        return false;
    const dir = dirname(path);
    if (caller.agent) {
        return caller.session !== undefined && !anchors.locate(path) && below(dir, caller.session.place.top.dir) !== undefined && argumentOf(caller, 'path') !== path;
    }
    const left = nextSteps.delete(path);
    if ((left || anchors.locate(path)?.top.dir === dir) && dir !== dirname(dir))
        nextSteps.add(join(dirname(dir), '.git'));
    return left;
}
