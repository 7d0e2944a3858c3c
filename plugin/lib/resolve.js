import { realpath } from 'node:fs/promises';
import { basename, posix, resolve } from 'node:path';
import { FsError } from '@deepseek-ai/dsh-fs';
import { argumentOf, callerOf, LOCAL_SESSION_REFUSAL } from './caller.js';
import { ESCAPE_REFUSAL, judge } from './local-files.js';
import { anchorsOfPicture } from './pictures.js';
import { probe, probeWorkingFolder } from './probes.js';
import { leavesTheMachine } from './project-root.js';
import * as remote from './remote-fs.js';
import { anchors } from './runtime.js';
import { findForSkillMenu } from './skill-menu.js';
import { fileError, fileOf, spell, targetOf, withSlashes } from './target.js';
const READING_TOOLS = new Set(['read', 'read_image', 'str_replace_editor', 'skill', 'apply_patch', 'present']);
const SAVING_TOOLS = new Set(['write', 'edit']);
export const findings = new WeakMap();
export const spellings = new WeakMap();
export const touchedPaths = new WeakMap();
export async function resolveRemote(ctx, local, path, opts) {
    const caller = callerOf(ctx);
    if (caller.tool)
        caller.tool.routed = true;
    const isFilePath = argumentOf(caller, 'file_path') === path;
    if (caller.session)
        path = withSlashes(path);
    if (opts?.cwd === undefined && leavesTheMachine(caller, path))
        throw new FsError(`cannot resolve "${path}": not found`, 'FS_NOT_FOUND');
    const route = await routeOf(ctx, local, caller, path, opts?.cwd, opts?.signal);
    if (!route)
        return undefined;
    if (caller.session && caller.access)
        return resolveWorkingFolder(caller, caller.session, route, opts?.signal);
    if (caller.session && opts?.cwd === undefined) {
        const probed = await resolveProbe(caller, caller.session, path, opts?.signal);
        if (probed)
            return probed;
    }
    const { tool } = caller;
    const ahead = caller.agent || opts?.cwd !== undefined || opts?.signal ? undefined : findForSkillMenu(path);
    const result = await (ahead ?? (tool && isFilePath ? findToolsFile(caller, tool, route, opts?.signal) : remote.resolve(caller, route, opts?.signal)));
    if (tool && isFilePath)
        touchedPaths.set(tool.exec, result.target.path);
    const anchor = caller.agent ? undefined : anchors.locate(route.workspace);
    const target = targetOf(result.target, anchor);
    if (anchor)
        spellings.set(target, anchor);
    if (ahead || (tool && (result.target.guessed || READING_TOOLS.has(tool.exec.name)))) {
        findings.set(target, { owner: tool, info: result.info, text: result.text, guessed: result.target.guessed });
    }
    return target;
}
async function findToolsFile(caller, { exec }, route, signal) {
    const { session } = caller;
    const spelling = `${route.cwd}\0${route.path}`;
    if (SAVING_TOOLS.has(exec.name)) {
        const earlier = signal?.aborted ? undefined : session?.resolved.get(spelling);
        const guess = earlier ? { target: { ...earlier, guessed: true }, info: null } : await remote.resolve(caller, { ...route, guess: true }, signal);
        if (exec.name !== 'edit' || session?.seen.has(targetOf(guess.target).targetKey))
            return guess;
    }
    const found = await remote.resolve(caller, { ...route, withText: exec.name === 'read' }, signal);
    if (found.target.path === route.path || found.target.path.endsWith(`/${route.path}`))
        session?.resolved.set(spelling, found.target);
    return found;
}
export async function routeOf(ctx, local, caller, path, cwd, signal) {
    const folders = await foldersOf(ctx, local, caller, path, cwd);
    if (!folders)
        return undefined;
    if (!/^~(\/|$)/.test(path) || basename((await local.resolve('~')).displayPath) === '~')
        return { ...folders, path };
    const { home } = caller.session?.facts ?? (await remote.ask(caller, 'prepare', folders, signal)).result;
    return { ...folders, path: posix.join(home, path.slice(1)) };
}
async function foldersOf(ctx, local, caller, path, cwd) {
    const { session } = caller;
    if (!session) {
        const pictured = caller.agent || cwd !== undefined ? [] : anchorsOfPicture(path);
        if (pictured.length > 1)
            throw new FsError(`cannot show "${path}": sessions on different machines have named it; name it by a relative path`, 'FS_IO_ERROR');
        cwd ??= pictured[0];
        const workspace = [cwd, resolve(cwd ?? local.cwd, path)].find((dir) => dir !== undefined && anchors.locate(dir));
        if (workspace !== undefined && caller.agent)
            throw new FsError(LOCAL_SESSION_REFUSAL, 'FS_PERMISSION_DENIED');
        return workspace === undefined ? undefined : { workspace, cwd: cwd ?? local.cwd };
    }
    if (path.includes('\0'))
        await realpath(posix.resolve(session.place.path, path));
    const verdict = judge(ctx, caller, path);
    if (verdict === 'escapes')
        throw new FsError(`cannot resolve "${path}": ${ESCAPE_REFUSAL}`, 'FS_PERMISSION_DENIED');
    return verdict === 'local' ? undefined : { workspace: session.dir, cwd: cwd ?? '.' };
}
async function resolveWorkingFolder(caller, session, route, signal) {
    const place = caller.access?.moving ? undefined : anchors.locate(route.path);
    const known = place?.machine === session.place.machine &&
        (await probeWorkingFolder(session, caller.tool !== undefined, place.path, signal).catch((error) => Promise.reject(fileError(error, 'resolve', signal))));
    const found = known
        ? { target: { machine: place.machine, path: place.path, real: place.path }, info: known }
        : await remote.resolve(caller, route, signal);
    if (!anchors.locate(spell(session.place, found.target.real))) {
        throw new FsError(`cannot work in "${found.target.real}": an imported workspace cannot be left; add that folder as a workspace`, 'FS_PERMISSION_DENIED');
    }
    const target = targetOf(found.target);
    spellings.set(target, session.place);
    findings.set(target, { owner: caller.access, info: found.info });
    return target;
}
async function resolveProbe(caller, session, path, signal) {
    const place = anchors.locate(path);
    const { probes } = session;
    const skill = (await (caller.tool ? undefined : probes?.ahead.get(path)));
    if (skill && probes) {
        const target = targetOf(skill.target);
        findings.set(target, { owner: probes, info: skill.info });
        return target;
    }
    if (caller.tool || !probes || place?.machine !== session.place.machine)
        return undefined;
    try {
        const info = await probe(session, probes, place.path, signal);
        const target = targetOf({ machine: place.machine, path: place.path, real: place.path });
        findings.set(target, { owner: probes, info });
        return target;
    }
    catch (error) {
        throw fileError(error, 'resolve', signal);
    }
}
export function open(ctx, target) {
    const file = fileOf(target);
    if (!file)
        return undefined;
    const caller = callerOf(ctx);
    const finding = findings.get(target);
    if (finding && !finding.owner)
        findings.delete(target);
    if (finding?.guessed)
        return { caller, file: { ...file, guessed: true } };
    if (!finding || finding.owner !== (caller.access ?? caller.tool ?? caller.session?.probes))
        return { caller, file };
    return { caller, file: { ...file, asOf: finding.info?.version }, info: finding.info, text: finding.text };
}
