// `ctx.fs`: makes each remote call, and leaves local ones to DSH.

import { posix } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Agent } from '@deepseek-ai/dsh-agent'
import { FsError } from '@deepseek-ai/dsh-fs'
import type { FsDirEntry, FsEditOutcome, FsEditRequest, FsErrorCode, FsInfo, FsPathInfo, FsTarget, FsVersion, FsWriteIntent, FsWriteOutcome } from '@deepseek-ai/dsh-fs'
import SandboxedFileSystem from '@deepseek-ai/dsh-fs-sandbox'
import type { SandboxExecutionPolicy } from '@deepseek-ai/dsh-sandbox'
import { callerOf, type Caller } from './caller.js'
import { fetchSkills } from './probes.js'
import * as remote from './remote-fs.js'
import { move, patch, type Hunks, type MoveOptions, type MoveOutcome } from './remote-patch.js'
import { findings, open, resolveRemote, routeOf, spellings, type LocalFiles } from './resolve.js'
import type { ServiceError } from './service.js'
import type { Side } from './side.js'
import { fileOf, spell, targetOf, within, type RemoteFile } from './target.js'
import { refuseUnknownMethods } from './unknown-methods.js'
import { watch } from './watch.js'

declare module '@deepseek-ai/cordis' {
  interface Events {
    /** An agent has changed a remote file. */
    'dshremote/saved'(agent: Agent, file: RemoteFile, before: Side): void
  }
}

const HIDDEN_FROM_VIEW = /^(\.|node_modules$|__pycache__$)/

/** Listings that were started before the editor asked for them. */
const listings = new WeakMap<FsTarget, Promise<FsDirEntry[]>>()

export default class RoutingFileSystem extends SandboxedFileSystem {
  private readonly local: LocalFiles = { cwd: this.config.cwd, resolve: (path) => super.resolve(path) }

  override async resolve(path: string, opts?: { cwd?: string; signal?: AbortSignal }): Promise<FsTarget> {
    return (await resolveRemote(this.ctx, this.local, path, opts)) ?? super.resolve(path, opts)
  }

  override processPath(target: FsTarget): string {
    const file = fileOf(target)
    if (!file) return super.processPath(target)
    const anchor = spellings.get(target)
    return anchor ? spell(anchor, file.real) : file.real
  }

  override fileUrl(target: FsTarget): string {
    const file = fileOf(target)
    return file ? pathToFileURL(file.real, { windows: false }).href : super.fileUrl(target)
  }

  override contains(parent: FsTarget, child: FsTarget): boolean {
    const [dir, file] = [fileOf(parent), fileOf(child)]
    if (!dir && !file) return super.contains(parent, child)
    return dir !== undefined && dir.machine === file?.machine && within(dir.real, file.real)
  }

  override async stat(target: FsTarget, signal?: AbortSignal): Promise<FsInfo | undefined> {
    const opened = open(this.ctx, target)
    if (!opened) return super.stat(target, signal)
    if (opened.info !== undefined && !signal?.aborted) return opened.info ?? undefined
    return (await remote.ask<FsInfo | null>(opened.caller, 'stat', { target: opened.file }, signal)).result ?? undefined
  }

  override async lstat(path: string, opts?: { cwd?: string }, signal?: AbortSignal): Promise<FsPathInfo | undefined> {
    const caller = callerOf(this.ctx)
    const route = await routeOf(this.ctx, this.local, caller, path, opts?.cwd, signal)
    if (!route) return super.lstat(path, opts, signal)
    return (await remote.ask<FsPathInfo | null>(caller, 'lstat', route, signal)).result ?? undefined
  }

  override async readText(target: FsTarget, signal?: AbortSignal): Promise<string> {
    const opened = open(this.ctx, target)
    if (!opened) return super.readText(target, signal)
    if (opened.text !== undefined && !signal?.aborted) return opened.text
    return (await remote.ask(opened.caller, 'read', { target: opened.file, whole: true }, signal)).first.toString()
  }

  override async streamText(target: FsTarget, signal?: AbortSignal): Promise<AsyncIterable<string>> {
    const opened = open(this.ctx, target)
    return opened ? remote.streamText(opened.caller, opened.file, signal) : super.streamText(target, signal)
  }

  override async readBytes(target: FsTarget, signal: AbortSignal | undefined, maxBytes: number): Promise<Uint8Array> {
    const opened = open(this.ctx, target)
    if (!opened) return super.readBytes(target, signal, maxBytes)
    const request = { target: opened.file, maxBytes: Math.min(Math.floor(maxBytes), Number.MAX_SAFE_INTEGER) }
    return (await remote.ask(opened.caller, 'read', request, signal)).first
  }

  override async listDir(target: FsTarget, signal?: AbortSignal): Promise<FsDirEntry[]> {
    const opened = open(this.ctx, target)
    if (!opened) return super.listDir(target, signal)
    if (opened.info === null) throw new FsError(`cannot list "${target.displayPath}": not found`, 'FS_NOT_FOUND')
    const anchor = spellings.get(target)
    const list = (dir: RemoteFile): Promise<FsDirEntry[]> => remote.listDir(opened.caller, dir, anchor, signal)
    const entries = await (listings.get(target) ?? list(opened.file))
    listings.delete(target)
    const { session, tool } = opened.caller
    if (session?.probes && !tool && posix.basename(opened.file.path) === 'skills') fetchSkills(session, session.probes, entries)

    // The editor's view goes one level deeper, folder by folder. Asked together, they take one round trip.
    const viewed = opened.info !== undefined && opened.caller.tool?.exec.name === 'str_replace_editor'
    for (const { name, type, target: child } of entries) {
      if (anchor) spellings.set(child, anchor)
      if (!viewed || type !== 'directory' || HIDDEN_FROM_VIEW.test(name)) continue
      const listing = list(fileOf(child) as RemoteFile)
      listing.catch(() => {}) // The view stops at the first folder that fails.
      listings.set(child, listing)
    }
    return entries
  }

  override async writeText(target: FsTarget, content: string, intent?: FsWriteIntent, signal?: AbortSignal, policy?: SandboxExecutionPolicy): Promise<FsWriteOutcome> {
    if (this.savesLocally(target)) return super.writeText(target, content, intent, signal, policy)
    const written = await this.save(target, policy, signal, 'fs/write-intent', intent, (caller, save, guard) =>
      remote.write(caller, save, Buffer.from(content), guard, this.config.diffBasisMaxBytes),
    )
    this.announce(target, written)
    return { ...written, after: content.replaceAll('\r\n', '\n') }
  }

  override async editText(target: FsTarget, edit: FsEditRequest, expected?: { version: FsVersion }, signal?: AbortSignal, policy?: SandboxExecutionPolicy): Promise<FsEditOutcome> {
    if (this.savesLocally(target)) return super.editText(target, edit, expected, signal, policy)
    const edited = await this.save(target, policy, signal, 'fs/edit-intent', expected, (caller, save, guard) => remote.edit(caller, save, edit, guard))
    this.announce(target, edited)
    return edited
  }

  private announce(target: FsTarget, { before, operation }: { before: string | null; operation?: string }): void {
    const { agent } = callerOf(this.ctx)
    // DSH's outcomes do not say why they lack the old text.
    const lacking = operation === 'create' ? 'absent' : 'binary'
    if (agent) this.ctx.emit('dshremote/saved', agent, fileOf(target) as RemoteFile, before === null ? lacking : { text: before })
  }

  private savesLocally(target: FsTarget): boolean {
    if (fileOf(target)) return false
    if (!callerOf(this.ctx).session) return true
    throw new FsError(`cannot write "${target.displayPath}": it is a local file, which a remote session may only read`, 'FS_PERMISSION_DENIED')
  }

  /** What was learned of a target does not outlast a change to it. */
  private openToSave(target: FsTarget, policy: SandboxExecutionPolicy | undefined, signal: AbortSignal | undefined): { caller: Caller; save: remote.Save } {
    const { caller, file } = open(this.ctx, target) as { caller: Caller; file: RemoteFile }
    findings.delete(target)
    return { caller, save: { file, signal, policy: policy ?? this.ctx.sandboxPolicy.resolve({ session: caller.agent?.session }) } }
  }

  /** If a guessed path proves to be another file, DSH must choose the guard for that one. */
  private async save<Guard, Outcome>(
    target: FsTarget,
    policy: SandboxExecutionPolicy | undefined,
    signal: AbortSignal | undefined,
    guardEvent: 'fs/write-intent' | 'fs/edit-intent',
    guard: Guard,
    attempt: (caller: Caller, save: remote.Save, guard: Guard) => Promise<Outcome>,
  ): Promise<Outcome> {
    const { caller, save } = this.openToSave(target, policy, signal)
    try {
      return await attempt(caller, save, guard)
    } catch (error) {
      if (((error as Error).cause as ServiceError | undefined)?.code !== 'MOVED') throw error
    }
    caller.session?.resolved.clear()
    const result = await remote.resolve(caller, { cwd: '.', path: save.file.path }, signal)
    target.targetKey = targetOf(result.target).targetKey
    const rightGuard = await this.ctx.waterfall(guardEvent as 'fs/write-intent', target, caller.tool?.exec, () => undefined)
    return attempt(caller, { ...save, file: result.target }, rightGuard as Guard)
  }

  // The members below exist from DSH 0.2 on.

  async readByteRange(target: FsTarget, range: { offset: number; length: number }, signal?: AbortSignal): Promise<Uint8Array> {
    const opened = open(this.ctx, target)
    if (!opened) return this.inherited('readByteRange', target, range, signal)
    return (await remote.ask(opened.caller, 'read', { target: opened.file, range }, signal)).first
  }

  async writeBytes(target: FsTarget, bytes: Uint8Array, intent?: FsWriteIntent, signal?: AbortSignal, policy?: SandboxExecutionPolicy): Promise<Pick<FsWriteOutcome, 'operation' | 'version'>> {
    if (this.savesLocally(target)) return this.inherited('writeBytes', target, bytes, intent, signal, policy)
    const { operation, version } = await this.save(target, policy, signal, 'fs/write-intent', intent, (caller, save, guard) =>
      remote.write(caller, save, bytes, guard, 0),
    )
    this.announce(target, { before: null, operation })
    return { operation, version }
  }

  async watch(target: FsTarget, changed: (error?: Error) => void, signal: AbortSignal): Promise<() => Promise<void>> {
    const opened = open(this.ctx, target)
    return opened ? watch(opened.caller, opened.file, changed, signal) : this.inherited('watch', target, changed, signal)
  }

  async patchText(target: FsTarget, hunks: Hunks, expected?: { version: FsVersion }, signal?: AbortSignal, policy?: SandboxExecutionPolicy): Promise<FsEditOutcome> {
    if (this.savesLocally(target)) return this.inherited('patchText', target, hunks, expected, signal, policy)
    const { caller, save } = this.openToSave(target, policy, signal)
    const patched = await patch(caller, save, hunks, expected)
    this.announce(target, patched)
    return patched
  }

  async deleteFile(target: FsTarget, expected?: { version: FsVersion }, signal?: AbortSignal, policy?: SandboxExecutionPolicy): Promise<{ before: string | null }> {
    if (this.savesLocally(target)) return this.inherited('deleteFile', target, expected, signal, policy)
    const { caller, save } = this.openToSave(target, policy, signal)
    const deleted = await remote.remove(caller, save, expected, this.config.diffBasisMaxBytes)
    this.announce(target, deleted)
    return deleted
  }

  async moveFile(source: FsTarget, destination: FsTarget, options: MoveOptions, signal?: AbortSignal, policy?: SandboxExecutionPolicy): Promise<MoveOutcome> {
    if ([source, destination].filter((target) => this.savesLocally(target)).length === 2) {
      return this.inherited('moveFile', source, destination, options, signal, policy)
    }
    if (source.targetKey === destination.targetKey) throw new FsError(`cannot move "${source.displayPath}" to itself`, 'FS_SAME_TARGET' as FsErrorCode)
    if (fileOf(source)?.machine !== fileOf(destination)?.machine) throw new FsError(`cannot move "${source.displayPath}" to another machine`, 'FS_IO_ERROR')
    const { caller, save } = this.openToSave(source, policy, signal)
    const moved = await move(caller, save, this.openToSave(destination, policy, signal).save, options, this.config.diffBasisMaxBytes)
    this.announce(source, { before: moved.sourceBefore })
    this.announce(destination, moved.destination)
    return moved
  }

  private inherited<Result>(method: string, ...args: unknown[]): Result {
    const own: unknown = Reflect.get(SandboxedFileSystem.prototype, method)
    if (typeof own !== 'function') throw new FsError(`this version of DSH has no ${method}`, 'FS_IO_ERROR')
    return own.apply(this, args)
  }
}

refuseUnknownMethods(RoutingFileSystem)
