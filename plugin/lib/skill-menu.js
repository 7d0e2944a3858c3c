import { basename, dirname, isAbsolute, join } from 'node:path';
import { resolve } from './remote-fs.js';
import { anchors } from './runtime.js';
const ahead = new Map();
function searchFrom(path) {
    const [dir, above] = [dirname(path), dirname(dirname(path))];
    if (!isAbsolute(path) || !anchors.locate(dir))
        return [];
    if (basename(path) === '.git')
        return [path, ...searchFrom(join(above, '.git'))];
    if (path === join(above, '.dsh', 'skills'))
        return [path, join(above, '.agents', 'skills')];
    return path === join(above, '.agents', 'skills') ? [path] : [];
}
export function findForSkillMenu(path) {
    if (!ahead.has(path)) {
        const paths = searchFrom(path);
        for (const next of paths)
            ahead.set(next, resolve({}, { workspace: next, cwd: '.', path: next }));
        void Promise.allSettled(paths.map((next) => ahead.get(next))).then(() => setImmediate(() => paths.forEach((next) => ahead.delete(next))));
    }
    return ahead.get(path);
}
