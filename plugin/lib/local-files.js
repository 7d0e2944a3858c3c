import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { below, canonical } from './anchors.js';
import { home } from './runtime.js';
export const ESCAPE_REFUSAL = 'it is a link to a local file that a remote session may not read';
export function judge(ctx, { session, tool }, named) {
    if (!session || !isAbsolute(named))
        return 'remote';
    const path = resolve(named);
    const allowed = allowedAround(ctx, session, path);
    const ownSearch = (!tool || tool.exec.name === 'skill') && ['AGENTS.md', 'skills'].includes(basename(path));
    if (allowed === undefined || !(ownSearch || existsSync(allowed) || existsSync(path)))
        return 'remote';
    return below(allowed, canonical(path)) ? 'local' : 'escapes';
}
function allowedAround(ctx, session, path) {
    if (session.spills.has(path))
        return join(canonical(dirname(path)), basename(path));
    if (path === join(home, 'AGENTS.md'))
        return userDocument(path);
    const agentsHome = resolve(process.env.DSH_AGENTS_HOME ?? join(homedir(), '.agents'));
    for (const skills of [join(home, 'skills'), join(agentsHome, 'skills')]) {
        const names = below(skills, path);
        if (names)
            return names[0] === undefined ? canonical(skills) : userSkill(join(skills, names[0]));
    }
    const folder = [join(home, 'attachments'), ...spillFolders(ctx, session, path)].find((dir) => below(dir, path));
    return folder && canonical(folder);
}
function userDocument(path) {
    const real = canonical(path);
    return real.endsWith('.md') ? real : join(canonical(dirname(path)), basename(path));
}
function userSkill(path) {
    const real = canonical(path);
    return existsSync(join(real, 'SKILL.md')) && !below(real, canonical(home)) ? real : userDocument(path);
}
function spillFolders(ctx, session, path) {
    const store = ctx.get('spillStore');
    const inTemp = below(tmpdir(), path)?.[0];
    const roots = [store?.root, inTemp?.startsWith('dsh-spill-') ? join(tmpdir(), inTemp) : undefined];
    const name = `session-${createHash('sha256').update(session.id).digest('hex').slice(0, 12)}`;
    return roots.filter((root) => root !== undefined).map((root) => join(root, name));
}
