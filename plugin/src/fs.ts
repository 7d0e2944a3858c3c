// `ctx.fs`: decides where each call belongs, and leaves local ones to DSH.

import { realpath } from 'node:fs/promises'
import { basename, posix, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Agent } from '@deepseek-ai/dsh-agent'
import { FsError } from '@deepseek-ai/dsh-fs'
import type { FsDirEntry, FsEditOutcome, FsEditRequest, FsErrorCode, FsInfo, FsPathInfo, FsTarget, FsVersion, FsWriteIntent, FsWriteOutcome } from '@deepseek-ai/dsh-fs'
import SandboxedFileSystem from '@deepseek-ai/dsh-fs-sandbox'
import type { SandboxExecutionPolicy } from '@deepseek-ai/dsh-sandbox'
import type { Place } from './anchors.js'
import { argumentOf, callerOf, LOCAL_SESSION_REFUSAL, type Caller, type Facts, type RemoteSession } from './caller.js'
import type { Side } from './change-log.js'
import { ESCAPE_REFUSAL, judge } from './local-files.js'
import { leavesTheMachine } from './project-root.js'
import { fetchSkills, probe, probeWorkingFolder } from './probes.js'
import * as remote from './remote-fs.js'
import { move, patch, type Hunks, type MoveOptions, type MoveOutcome } from './remote-patch.js'
import { anchors } from './runtime.js'
import type { ServiceError } from './service.js'
import { fileError, fileOf, spell, targetOf, withSlashes, type RemoteFile } from './target.js'
import { refuseUnknownMethods } from './unknown-methods.js'
import { watch } from './watch.js'

declare module '@deepseek-ai/cordis' {
  interface Events {
    /** An agent has changed a remote file. */
    'dshremote/saved'(agent: Agent, file: RemoteFile, before: Side): void
  }
}

/** These tools stat and read straight after they resolve, so one answer serves all three calls. */
const READING_TOOLS = new Set(['read', 'read_image', 'str_replace_editor', 'skill', 'apply_patch', 'present'])

/** These tools only save, and a save checks where its path leads, so the service may guess. */
const SAVING_TOOLS = new Set(['write', 'edit'])

/** What `resolve` found out, for the tool call or the probes that asked. */
const findings = new WeakMap<FsTarget, { owner: object; info: FsInfo | null; guessed?: boolean }>()

const HIDDEN_FROM_VIEW = /^(\.|node_modules$|__pycache__$)/

/** Listings that were started before the editor asked for them. */
const listings = new WeakMap<FsTarget, Promise<FsDirEntry[]>>()

/** Through which anchor the GUI reached a target. */
const spellings = new WeakMap<FsTarget, Place>()

interface Route {
  workspace: string
  cwd: string
  path: string
}

export default class RoutingFileSystem extends SandboxedFileSystem {
  override async resolve(path: string, opts?: { cwd?: string; signal?: AbortSignal }): Promise<FsTarget> {
    const caller = callerOf(this.ctx)
    if (caller.tool) caller.tool.routed = true
    if (caller.session) path = withSlashes(path)
    if (opts?.cwd === undefined && leavesTheMachine(caller, path)) throw new FsError(`cannot resolve "${path}": not found`, 'FS_NOT_FOUND')
    const route = await this.route(caller, path, opts?.cwd, opts?.signal)
    if (!route) return super.resolve(path, opts)
    if (caller.session && caller.access) return this.resolveWorkingFolder(caller, caller.session, route, opts?.signal)
    if (caller.session && opts?.cwd === undefined) {
      const probed = await this.resolveProbe(caller, caller.session, path, opts?.signal)
      if (probed) return probed
    }

    const { tool } = caller
    const find = async (guess: boolean): Promise<remote.Found> =>
      (await remote.ask<remote.Found>(caller, 'resolve', { ...route, guess }, opts?.signal)).result
    let result = await find(tool !== undefined && SAVING_TOOLS.has(tool.exec.name) && argumentOf(caller, 'file_path') === path)
    // DSH refuses to edit a file that it has not seen, before any save could correct the guess.
    if (result.target.guessed && tool?.exec.name === 'edit' && !caller.session?.seen.has(targetOf(result.target).targetKey)) {
      result = await find(false)
    }
    const anchor = caller.agent ? undefined : anchors.locate(route.workspace)
    const target = targetOf(result.target, anchor)
    if (anchor) spellings.set(target, anchor)
    if (tool && (result.target.guessed || READING_TOOLS.has(tool.exec.name))) {
      findings.set(target, { owner: tool, info: result.info, guessed: result.target.guessed })
    }
    return target
  }

  /** Undefined means local. */
  private async route(caller: Caller, path: string, cwd: string | undefined, signal?: AbortSignal): Promise<Route | undefined> {
    const folders = await this.foldersOf(caller, path, cwd)
    if (!folders) return undefined
    // DSH 0.2 reads "~" as the home folder, and earlier versions as a name.
    if (!/^~(\/|$)/.test(path) || basename((await super.resolve('~')).displayPath) === '~') return { ...folders, path }
    const { home } = caller.session?.facts ?? (await remote.ask<Facts>(caller, 'prepare', folders, signal)).result
    return { ...folders, path: posix.join(home, path.slice(1)) }
  }

  private async foldersOf(caller: Caller, path: string, cwd: string | undefined): Promise<Omit<Route, 'path'> | undefined> {
    const { session } = caller
    if (!session) {
      const workspace = [cwd, resolve(cwd ?? this.config.cwd, path)].find((dir) => dir !== undefined && anchors.locate(dir))
      if (workspace !== undefined && caller.agent) throw new FsError(LOCAL_SESSION_REFUSAL, 'FS_PERMISSION_DENIED')
      return workspace === undefined ? undefined : { workspace, cwd: cwd ?? this.config.cwd }
    }
    // Node refuses a NUL before it touches any disk, in the words that DSH passes on.
    if (path.includes('\0')) await realpath(posix.resolve(session.place.path, path))
    const verdict = judge(this.ctx, caller, path)
    if (verdict === 'escapes') throw new FsError(`cannot resolve "${path}": ${ESCAPE_REFUSAL}`, 'FS_PERMISSION_DENIED')
    return verdict === 'local' ? undefined : { workspace: session.dir, cwd: cwd ?? '.' }
  }

  /** The result is spelled through the anchor: see working-directory.ts. */
  private async resolveWorkingFolder(caller: Caller, session: RemoteSession, route: Route, signal?: AbortSignal): Promise<FsTarget> {
    const place = caller.access?.moving ? undefined : anchors.locate(route.path)
    const known =
      place?.machine === session.place.machine &&
      (await probeWorkingFolder(session, caller.tool !== undefined, place.path, signal).catch((error: unknown) => Promise.reject(fileError(error, 'resolve', signal))))
    const found = known
      ? { target: { machine: place.machine, path: place.path, real: place.path }, info: known }
      : (await remote.ask<remote.Found>(caller, 'resolve', route, signal)).result
    if (!anchors.locate(spell(session.place, found.target.real))) {
      throw new FsError(`cannot work in "${found.target.real}": an imported workspace cannot be left; add that folder as a workspace`, 'FS_PERMISSION_DENIED')
    }
    const target = targetOf(found.target)
    spellings.set(target, session.place)
    findings.set(target, { owner: caller.access as object, info: found.info })
    return target
  }

  /** Answers what DSH asks on its own account, between tool calls. */
  private async resolveProbe(caller: Caller, session: RemoteSession, path: string, signal?: AbortSignal): Promise<FsTarget | undefined> {
    const place = anchors.locate(path)
    const { probes } = session
    const skill = (await (caller.tool ? undefined : probes?.ahead.get(path))) as remote.Found | undefined
    if (skill && probes) {
      const target = targetOf(skill.target)
      findings.set(target, { owner: probes, info: skill.info })
      return target
    }
    if (caller.tool || !probes || place?.machine !== session.place.machine) return undefined
    try {
      const info = await probe(session, probes, place.path, signal)
      const target = targetOf({ machine: place.machine, path: place.path, real: place.path })
      findings.set(target, { owner: probes, info })
      return target
    } catch (error) {
      throw fileError(error, 'resolve', signal)
    }
  }

  /** A remote target, with what its caller has just learned about it. */
  private open(target: FsTarget): { caller: Caller; file: RemoteFile; info?: FsInfo | null } | undefined {
    const file = fileOf(target)
    if (!file) return undefined
    const caller = callerOf(this.ctx)
    const finding = findings.get(target)
    if (finding?.guessed) return { caller, file: { ...file, guessed: true } }
    if (!finding || finding.owner !== (caller.access ?? caller.tool ?? caller.session?.probes)) return { caller, file }
    return { caller, file: { ...file, asOf: finding.info?.version }, info: finding.info }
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
    return dir !== undefined && dir.machine === file?.machine && posix.relative(dir.real, file.real).split('/')[0] !== '..'
  }

  override async stat(target: FsTarget, signal?: AbortSignal): Promise<FsInfo | undefined> {
    const opened = this.open(target)
    if (!opened) return super.stat(target, signal)
    if (opened.info !== undefined && !signal?.aborted) return opened.info ?? undefined
    return (await remote.ask<FsInfo | null>(opened.caller, 'stat', { target: opened.file }, signal)).result ?? undefined
  }

  override async lstat(path: string, opts?: { cwd?: string }, signal?: AbortSignal): Promise<FsPathInfo | undefined> {
    const caller = callerOf(this.ctx)
    const route = await this.route(caller, path, opts?.cwd, signal)
    if (!route) return super.lstat(path, opts, signal)
    return (await remote.ask<FsPathInfo | null>(caller, 'lstat', route, signal)).result ?? undefined
  }

  override async readText(target: FsTarget, signal?: AbortSignal): Promise<string> {
    const opened = this.open(target)
    if (!opened) return super.readText(target, signal)
    return (await remote.ask(opened.caller, 'read', { target: opened.file }, signal)).first.toString()
  }

  override async streamText(target: FsTarget, signal?: AbortSignal): Promise<AsyncIterable<string>> {
    const opened = this.open(target)
    return opened ? remote.streamText(opened.caller, opened.file, signal) : super.streamText(target, signal)
  }

  override async readBytes(target: FsTarget, signal: AbortSignal | undefined, maxBytes: number): Promise<Uint8Array> {
    const opened = this.open(target)
    if (!opened) return super.readBytes(target, signal, maxBytes)
    const request = { target: opened.file, maxBytes: Math.min(Math.floor(maxBytes), Number.MAX_SAFE_INTEGER) }
    return (await remote.ask(opened.caller, 'read', request, signal)).first
  }

  override async listDir(target: FsTarget, signal?: AbortSignal): Promise<FsDirEntry[]> {
    const opened = this.open(target)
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
    const { caller, file } = this.open(target) as { caller: Caller; file: RemoteFile }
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
    const { result } = await remote.ask<remote.Found>(caller, 'resolve', { cwd: '.', path: save.file.path }, signal)
    target.targetKey = targetOf(result.target).targetKey
    const rightGuard = await this.ctx.waterfall(guardEvent as 'fs/write-intent', target, caller.tool?.exec, () => undefined)
    return attempt(caller, { ...save, file: result.target }, rightGuard as Guard)
  }

  // The members below exist from DSH 0.2 on.

  async readByteRange(target: FsTarget, range: { offset: number; length: number }, signal?: AbortSignal): Promise<Uint8Array> {
    const opened = this.open(target)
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
    const opened = this.open(target)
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
