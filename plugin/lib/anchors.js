import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
export function dshHome() {
    const configured = process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : '~/.dsh';
    return resolve(configured.replace(/^~(?=$|[\\/])/, homedir));
}
export function canonical(path) {
    try {
        if (existsSync(path))
            return realpathSync.native(path);
    }
    catch {
    }
    return dirname(path) === path ? path : join(canonical(dirname(path)), basename(path));
}
export function below(dir, path) {
    const rest = relative(dir, path);
    if (rest === '..' || rest.startsWith(`..${sep}`) || isAbsolute(rest))
        return undefined;
    return rest === '' ? [] : rest.split(sep);
}
function namesBelow(dir, path) {
    if (sep !== '/')
        return below(dir, path);
    return path.startsWith(`${dir}/`) ? path.slice(dir.length + 1).split('/') : undefined;
}
export class Anchors {
    mirrors;
    records;
    constructor(stateDir) {
        this.mirrors = [...new Set([canonical(stateDir), stateDir])].map((dir) => join(dir, 'anchors'));
        this.records = join(stateDir, 'adopted');
    }
    locate(path) {
        const absolute = resolve(path);
        for (const mirror of this.mirrors) {
            const [machine, ...names] = namesBelow(mirror, absolute) ?? [];
            if (machine !== undefined)
                return mirrored(mirror + sep + machine, machine, names);
        }
        return existsSync(this.records) ? this.adopted(absolute) : undefined;
    }
    adopted(path) {
        for (let dir = path; dir !== dirname(dir); dir = dirname(dir)) {
            const file = join(this.records, `${createHash('sha256').update(dir).digest('hex')}.json`);
            if (!existsSync(file))
                continue;
            const record = readRecord(file);
            return { machine: record.machine, path: posix.join(record.path, ...(below(dir, path) ?? [])), top: { dir, path: record.path } };
        }
        return undefined;
    }
}
function mirrored(top, machine, names) {
    const plain = names.map((name, at) => (name.includes('%') && existsSync(join(top, ...names.slice(0, at + 1))) ? unescapeName(name) : name));
    return { machine, path: `/${plain.join('/')}`, top: { dir: top, path: '/' } };
}
function unescapeName(name) {
    return name.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
}
function readRecord(file) {
    try {
        const { machine, path } = JSON.parse(new TextDecoder().decode(readFileSync(file)));
        if (typeof machine === 'string' && typeof path === 'string')
            return { machine, path };
    }
    catch {
    }
    return { machine: '', path: '/' };
}
