import { realpath } from 'node:fs/promises';
import { basename, posix, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FsError } from '@deepseek-ai/dsh-fs';
import SandboxedFileSystem from '@deepseek-ai/dsh-fs-sandbox';
import { argumentOf, callerOf, LOCAL_SESSION_REFUSAL } from './caller.js';
import { ESCAPE_REFUSAL, judge } from './local-files.js';
import { leavesTheMachine } from './project-root.js';
import { fetchSkills, probe, probeWorkingFolder } from './probes.js';
import * as remote from './remote-fs.js';
import { move, patch } from './remote-patch.js';
import { anchors } from './runtime.js';
import { fileError, fileOf, spell, targetOf, withSlashes } from './target.js';
import { refuseUnknownMethods } from './unknown-methods.js';
import { watch } from './watch.js';
const READING_TOOLS = new Set(['read', 'read_image', 'str_replace_editor', 'skill', 'apply_patch', 'present']);
const SAVING_TOOLS = new Set(['write', 'edit']);
const findings = new WeakMap();
const HIDDEN_FROM_VIEW = /^(\.|node_modules$|__pycache__$)/;
const listings = new WeakMap();
const spellings = new WeakMap();
export default class RoutingFileSystem extends SandboxedFileSystem {
    async resolve(path, opts) {
        const caller = callerOf(this.ctx);
        if (caller.tool)
            caller.tool.routed = true;
        if (caller.session)
            path = withSlashes(path);
        if (opts?.cwd === undefined && leavesTheMachine(caller, path))
            throw new FsError(`cannot resolve "${path}": not found`, 'FS_NOT_FOUND');
        const route = await this.route(caller, path, opts?.cwd, opts?.signal);
        if (!route)
            return super.resolve(path, opts);
        if (caller.session && caller.access)
            return this.resolveWorkingFolder(caller, caller.session, route, opts?.signal);
        if (caller.session && opts?.cwd === undefined) {
            const probed = await this.resolveProbe(caller, caller.session, path, opts?.signal);
            if (probed)
                return probed;
        }
        const { tool } = caller;
        const find = async (guess) => (await remote.ask(caller, 'resolve', { ...route, guess }, opts?.signal)).result;
        let result = await find(tool !== undefined && SAVING_TOOLS.has(tool.exec.name) && argumentOf(caller, 'file_path') === path);
        if (result.target.guessed && tool?.exec.name === 'edit' && !caller.session?.seen.has(targetOf(result.target).targetKey)) {
            result = await find(false);
        }
        const anchor = caller.agent ? undefined : anchors.locate(route.workspace);
        const target = targetOf(result.target, anchor);
        if (anchor)
            spellings.set(target, anchor);
        if (tool && (result.target.guessed || READING_TOOLS.has(tool.exec.name))) {
            findings.set(target, { owner: tool, info: result.info, guessed: result.target.guessed });
        }
        return target;
    }
    async route(caller, path, cwd, signal) {
        const folders = await this.foldersOf(caller, path, cwd);
        if (!folders)
            return undefined;
        if (!/^~(\/|$)/.test(path) || basename((await super.resolve('~')).displayPath) === '~')
            return { ...folders, path };
        const { home } = caller.session?.facts ?? (await remote.ask(caller, 'prepare', folders, signal)).result;
        return { ...folders, path: posix.join(home, path.slice(1)) };
    }
    async foldersOf(caller, path, cwd) {
        const { session } = caller;
        if (!session) {
            const workspace = [cwd, resolve(cwd ?? this.config.cwd, path)].find((dir) => dir !== undefined && anchors.locate(dir));
            if (workspace !== undefined && caller.agent)
                throw new FsError(LOCAL_SESSION_REFUSAL, 'FS_PERMISSION_DENIED');
            return workspace === undefined ? undefined : { workspace, cwd: cwd ?? this.config.cwd };
        }
        if (path.includes('\0'))
            await realpath(posix.resolve(session.place.path, path));
        const verdict = judge(this.ctx, caller, path);
        if (verdict === 'escapes')
            throw new FsError(`cannot resolve "${path}": ${ESCAPE_REFUSAL}`, 'FS_PERMISSION_DENIED');
        return verdict === 'local' ? undefined : { workspace: session.dir, cwd: cwd ?? '.' };
    }
    async resolveWorkingFolder(caller, session, route, signal) {
        const place = caller.access?.moving ? undefined : anchors.locate(route.path);
        const known = place?.machine === session.place.machine &&
            (await probeWorkingFolder(session, caller.tool !== undefined, place.path, signal).catch((error) => Promise.reject(fileError(error, 'resolve', signal))));
        const found = known
            ? { target: { machine: place.machine, path: place.path, real: place.path }, info: known }
            : (await remote.ask(caller, 'resolve', route, signal)).result;
        if (!anchors.locate(spell(session.place, found.target.real))) {
            throw new FsError(`cannot work in "${found.target.real}": an imported workspace cannot be left; add that folder as a workspace`, 'FS_PERMISSION_DENIED');
        }
        const target = targetOf(found.target);
        spellings.set(target, session.place);
        findings.set(target, { owner: caller.access, info: found.info });
        return target;
    }
    async resolveProbe(caller, session, path, signal) {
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
    open(target) {
        const file = fileOf(target);
        if (!file)
            return undefined;
        const caller = callerOf(this.ctx);
        const finding = findings.get(target);
        if (finding?.guessed)
            return { caller, file: { ...file, guessed: true } };
        if (!finding || finding.owner !== (caller.access ?? caller.tool ?? caller.session?.probes))
            return { caller, file };
        return { caller, file: { ...file, asOf: finding.info?.version }, info: finding.info };
    }
    processPath(target) {
        const file = fileOf(target);
        if (!file)
            return super.processPath(target);
        const anchor = spellings.get(target);
        return anchor ? spell(anchor, file.real) : file.real;
    }
    fileUrl(target) {
        const file = fileOf(target);
        return file ? pathToFileURL(file.real, { windows: false }).href : super.fileUrl(target);
    }
    contains(parent, child) {
        const [dir, file] = [fileOf(parent), fileOf(child)];
        if (!dir && !file)
            return super.contains(parent, child);
        return dir !== undefined && dir.machine === file?.machine && posix.relative(dir.real, file.real).split('/')[0] !== '..';
    }
    async stat(target, signal) {
        const opened = this.open(target);
        if (!opened)
            return super.stat(target, signal);
        if (opened.info !== undefined && !signal?.aborted)
            return opened.info ?? undefined;
        return (await remote.ask(opened.caller, 'stat', { target: opened.file }, signal)).result ?? undefined;
    }
    async lstat(path, opts, signal) {
        const caller = callerOf(this.ctx);
        const route = await this.route(caller, path, opts?.cwd, signal);
        if (!route)
            return super.lstat(path, opts, signal);
        return (await remote.ask(caller, 'lstat', route, signal)).result ?? undefined;
    }
    async readText(target, signal) {
        const opened = this.open(target);
        if (!opened)
            return super.readText(target, signal);
        return (await remote.ask(opened.caller, 'read', { target: opened.file }, signal)).first.toString();
    }
    async streamText(target, signal) {
        const opened = this.open(target);
        return opened ? remote.streamText(opened.caller, opened.file, signal) : super.streamText(target, signal);
    }
    async readBytes(target, signal, maxBytes) {
        const opened = this.open(target);
        if (!opened)
            return super.readBytes(target, signal, maxBytes);
        const request = { target: opened.file, maxBytes: Math.min(Math.floor(maxBytes), Number.MAX_SAFE_INTEGER) };
        return (await remote.ask(opened.caller, 'read', request, signal)).first;
    }
    async listDir(target, signal) {
        const opened = this.open(target);
        if (!opened)
            return super.listDir(target, signal);
        if (opened.info === null)
            throw new FsError(`cannot list "${target.displayPath}": not found`, 'FS_NOT_FOUND');
        const anchor = spellings.get(target);
        const list = (dir) => remote.listDir(opened.caller, dir, anchor, signal);
        const entries = await (listings.get(target) ?? list(opened.file));
        listings.delete(target);
        const { session, tool } = opened.caller;
        if (session?.probes && !tool && posix.basename(opened.file.path) === 'skills')
            fetchSkills(session, session.probes, entries);
        const viewed = opened.info !== undefined && opened.caller.tool?.exec.name === 'str_replace_editor';
        for (const { name, type, target: child } of entries) {
            if (anchor)
                spellings.set(child, anchor);
            if (!viewed || type !== 'directory' || HIDDEN_FROM_VIEW.test(name))
                continue;
            const listing = list(fileOf(child));
            listing.catch(() => { });
            listings.set(child, listing);
        }
        return entries;
    }
    async writeText(target, content, intent, signal, policy) {
        if (this.savesLocally(target))
            return super.writeText(target, content, intent, signal, policy);
        const written = await this.save(target, policy, signal, 'fs/write-intent', intent, (caller, save, guard) => remote.write(caller, save, Buffer.from(content), guard, this.config.diffBasisMaxBytes));
        this.announce(target, written);
        return { ...written, after: content.replaceAll('\r\n', '\n') };
    }
    async editText(target, edit, expected, signal, policy) {
        if (this.savesLocally(target))
            return super.editText(target, edit, expected, signal, policy);
        const edited = await this.save(target, policy, signal, 'fs/edit-intent', expected, (caller, save, guard) => remote.edit(caller, save, edit, guard));
        this.announce(target, edited);
        return edited;
    }
    announce(target, { before, operation }) {
        const { agent } = callerOf(this.ctx);
        const lacking = operation === 'create' ? 'absent' : 'binary';
        if (agent)
            this.ctx.emit('dshremote/saved', agent, fileOf(target), before === null ? lacking : { text: before });
    }
    savesLocally(target) {
        if (fileOf(target))
            return false;
        if (!callerOf(this.ctx).session)
            return true;
        throw new FsError(`cannot write "${target.displayPath}": it is a local file, which a remote session may only read`, 'FS_PERMISSION_DENIED');
    }
    openToSave(target, policy, signal) {
        const { caller, file } = this.open(target);
        findings.delete(target);
        return { caller, save: { file, signal, policy: policy ?? this.ctx.sandboxPolicy.resolve({ session: caller.agent?.session }) } };
    }
    async save(target, policy, signal, guardEvent, guard, attempt) {
        const { caller, save } = this.openToSave(target, policy, signal);
        try {
            return await attempt(caller, save, guard);
        }
        catch (error) {
            if (error.cause?.code !== 'MOVED')
                throw error;
        }
        const { result } = await remote.ask(caller, 'resolve', { cwd: '.', path: save.file.path }, signal);
        target.targetKey = targetOf(result.target).targetKey;
        const rightGuard = await this.ctx.waterfall(guardEvent, target, caller.tool?.exec, () => undefined);
        return attempt(caller, { ...save, file: result.target }, rightGuard);
    }
    async readByteRange(target, range, signal) {
        const opened = this.open(target);
        if (!opened)
            return this.inherited('readByteRange', target, range, signal);
        return (await remote.ask(opened.caller, 'read', { target: opened.file, range }, signal)).first;
    }
    async writeBytes(target, bytes, intent, signal, policy) {
        if (this.savesLocally(target))
            return this.inherited('writeBytes', target, bytes, intent, signal, policy);
        const { operation, version } = await this.save(target, policy, signal, 'fs/write-intent', intent, (caller, save, guard) => remote.write(caller, save, bytes, guard, 0));
        this.announce(target, { before: null, operation });
        return { operation, version };
    }
    async watch(target, changed, signal) {
        const opened = this.open(target);
        return opened ? watch(opened.caller, opened.file, changed, signal) : this.inherited('watch', target, changed, signal);
    }
    async patchText(target, hunks, expected, signal, policy) {
        if (this.savesLocally(target))
            return this.inherited('patchText', target, hunks, expected, signal, policy);
        const { caller, save } = this.openToSave(target, policy, signal);
        const patched = await patch(caller, save, hunks, expected);
        this.announce(target, patched);
        return patched;
    }
    async deleteFile(target, expected, signal, policy) {
        if (this.savesLocally(target))
            return this.inherited('deleteFile', target, expected, signal, policy);
        const { caller, save } = this.openToSave(target, policy, signal);
        const deleted = await remote.remove(caller, save, expected, this.config.diffBasisMaxBytes);
        this.announce(target, deleted);
        return deleted;
    }
    async moveFile(source, destination, options, signal, policy) {
        if ([source, destination].filter((target) => this.savesLocally(target)).length === 2) {
            return this.inherited('moveFile', source, destination, options, signal, policy);
        }
        if (source.targetKey === destination.targetKey)
            throw new FsError(`cannot move "${source.displayPath}" to itself`, 'FS_SAME_TARGET');
        if (fileOf(source)?.machine !== fileOf(destination)?.machine)
            throw new FsError(`cannot move "${source.displayPath}" to another machine`, 'FS_IO_ERROR');
        const { caller, save } = this.openToSave(source, policy, signal);
        const moved = await move(caller, save, this.openToSave(destination, policy, signal).save, options, this.config.diffBasisMaxBytes);
        this.announce(source, { before: moved.sourceBefore });
        this.announce(destination, moved.destination);
        return moved;
    }
    inherited(method, ...args) {
        const own = Reflect.get(SandboxedFileSystem.prototype, method);
        if (typeof own !== 'function')
            throw new FsError(`this version of DSH has no ${method}`, 'FS_IO_ERROR');
        return own.apply(this, args);
    }
}
refuseUnknownMethods(RoutingFileSystem);
