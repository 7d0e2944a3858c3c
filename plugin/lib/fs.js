import { posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FsError } from '@deepseek-ai/dsh-fs';
import SandboxedFileSystem from '@deepseek-ai/dsh-fs-sandbox';
import { callerOf } from './caller.js';
import { fetchSkills } from './probes.js';
import * as remote from './remote-fs.js';
import { move, patch } from './remote-patch.js';
import { findings, open, resolveRemote, routeOf, spellings } from './resolve.js';
import { fileOf, spell, targetOf, within } from './target.js';
import { refuseUnknownMethods } from './unknown-methods.js';
import { watch } from './watch.js';
const HIDDEN_FROM_VIEW = /^(\.|node_modules$|__pycache__$)/;
const listings = new WeakMap();
export default class RoutingFileSystem extends SandboxedFileSystem {
    local = { cwd: this.config.cwd, resolve: (path) => super.resolve(path) };
    async resolve(path, opts) {
        return (await resolveRemote(this.ctx, this.local, path, opts)) ?? super.resolve(path, opts);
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
        return dir !== undefined && dir.machine === file?.machine && within(dir.real, file.real);
    }
    async stat(target, signal) {
        const opened = open(this.ctx, target);
        if (!opened)
            return super.stat(target, signal);
        if (opened.info !== undefined && !signal?.aborted)
            return opened.info ?? undefined;
        return (await remote.ask(opened.caller, 'stat', { target: opened.file }, signal)).result ?? undefined;
    }
    async lstat(path, opts, signal) {
        const caller = callerOf(this.ctx);
        const route = await routeOf(this.ctx, this.local, caller, path, opts?.cwd, signal);
        if (!route)
            return super.lstat(path, opts, signal);
        return (await remote.ask(caller, 'lstat', route, signal)).result ?? undefined;
    }
    async readText(target, signal) {
        const opened = open(this.ctx, target);
        if (!opened)
            return super.readText(target, signal);
        if (opened.text !== undefined && !signal?.aborted)
            return opened.text;
        return (await remote.ask(opened.caller, 'read', { target: opened.file, whole: true }, signal)).first.toString();
    }
    async streamText(target, signal) {
        const opened = open(this.ctx, target);
        return opened ? remote.streamText(opened.caller, opened.file, signal) : super.streamText(target, signal);
    }
    async readBytes(target, signal, maxBytes) {
        const opened = open(this.ctx, target);
        if (!opened)
            return super.readBytes(target, signal, maxBytes);
        const request = { target: opened.file, maxBytes: Math.min(Math.floor(maxBytes), Number.MAX_SAFE_INTEGER) };
        return (await remote.ask(opened.caller, 'read', request, signal)).first;
    }
    async listDir(target, signal) {
        const opened = open(this.ctx, target);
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
        const { caller, file } = open(this.ctx, target);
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
        caller.session?.resolved.clear();
        const result = await remote.resolve(caller, { cwd: '.', path: save.file.path }, signal);
        target.targetKey = targetOf(result.target).targetKey;
        const rightGuard = await this.ctx.waterfall(guardEvent, target, caller.tool?.exec, () => undefined);
        return attempt(caller, { ...save, file: result.target }, rightGuard);
    }
    async readByteRange(target, range, signal) {
        const opened = open(this.ctx, target);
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
        const opened = open(this.ctx, target);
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
