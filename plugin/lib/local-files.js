import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { below, canonical } from './anchors.js';
import { lineageOf, remoteSessionOf } from './caller.js';
import { home } from './runtime.js';
export const ESCAPE_REFUSAL = 'it is a link to a local file that a remote session may not read';
const agentsHome = resolve(process.env.DSH_AGENTS_HOME ?? join(homedir(), '.agents'));
export function judge(ctx, { agent, session, tool }, named) {
    if (!agent || !session || !isAbsolute(named))
        return 'remote';
    const path = resolve(named);
    if (path.startsWith(session.place.top.dir + sep))
        return 'remote';
    const allowed = userFileAround(ctx, path) ?? attachmentAround(path) ?? spillAround(ctx, agent, path);
    const ownSearch = (!tool || tool.exec.name === 'skill') && ['AGENTS.md', 'skills'].includes(basename(path));
    if (allowed === undefined || !(ownSearch || existsSync(allowed) || existsSync(path)))
        return 'remote';
    return below(allowed, canonical(path)) ? 'local' : 'escapes';
}
function userFileAround(ctx, path) {
    if ([home, agentsHome].some((dir) => path === join(dir, 'AGENTS.md')))
        return userDocument(path);
    for (const skills of [join(home, 'skills'), join(agentsHome, 'skills'), ...configuredSkillFolders(ctx)]) {
        const names = below(skills, path);
        if (names)
            return names[0] === undefined ? canonical(skills) : userSkill(join(skills, names[0]));
    }
    return undefined;
}
function attachmentAround(path) {
    const store = join(home, 'attachments');
    const names = below(store, path) ?? [];
    const digestAt = names.findIndex((name) => /^[0-9a-f]{64}$/.test(name));
    return digestAt < 0 ? undefined : join(canonical(store), ...names.slice(0, digestAt + 1));
}
function spillAround(ctx, agent, path) {
    const lineage = [...lineageOf(ctx, agent.session)];
    if (lineage.some((source) => remoteSessionOf(source)?.spills.has(path)))
        return join(canonical(dirname(path)), basename(path));
    const ids = [agent.session.header.id, ...lineage.flatMap(({ header }) => header.parentSession ?? [])];
    const folder = ids.flatMap((id) => spillFolders(ctx, id, path)).find((dir) => below(dir, path));
    return folder && canonical(folder);
}
function configuredSkillFolders(ctx) {
    const finders = [...ctx.registry.values()].filter(({ name }) => name === 'skill-filesystem').flatMap(({ fibers }) => [...fibers]);
    const folders = finders.flatMap(({ config }) => {
        const { customSkillDirs = [], bundledSkillDir = process.env.DSH_BUNDLED_SKILL_DIR } = (config ?? {});
        return [...customSkillDirs, ...(bundledSkillDir ? [bundledSkillDir] : [])];
    });
    return folders.map((dir) => resolve(dir)).filter((dir) => !below(canonical(dir), canonical(home)));
}
function userDocument(path) {
    const real = canonical(path);
    return real.endsWith('.md') ? real : join(canonical(dirname(path)), basename(path));
}
function userSkill(path) {
    const real = canonical(path);
    return existsSync(join(real, 'SKILL.md')) && !below(real, canonical(home)) ? real : userDocument(path);
}
function spillFolders(ctx, sessionId, path) {
    const store = ctx.get('spillStore');
    const inTemp = below(tmpdir(), path)?.[0];
    const roots = [store?.root, inTemp?.startsWith('dsh-spill-') ? join(tmpdir(), inTemp) : undefined];
    const name = `session-${createHash('sha256').update(sessionId).digest('hex').slice(0, 12)}`;
    return roots.filter((root) => root !== undefined).map((root) => join(root, name));
}
