// What changed in each turn of a remote session. A save brings the file's old text with it, and in a
// repository git finds the rest.

import { posix } from 'node:path'
import type { Session } from '@deepseek-ai/dsh-session'
import type { RemoteSession } from './caller.js'
import { changesSince, takeBaseline, type Access, type Baseline } from './repository.js'
import { service } from './runtime.js'
import { readSide, type Side } from './side.js'
import { spell, within, type RemoteFile } from './target.js'

/** The event that tells the page of a list. */
interface Announcer {
  append(type: 'workspace/changes', data: { turn: number }): { seq: number }
}

/** The options of DSH's own plugin that apply here. */
export interface Limits {
  maxFiles: number
  maxFileBytes: number
  diffTimeoutMs: number
  timeoutMs?: number
}

interface Hunk {
  oldStart: number
  oldLines: number
  newStart: number
  newLines: number
  lines: string[]
}

export interface Differ {
  structuredPatch(...args: ['', '', string, string, undefined, undefined, { context: number; timeout: number }]): { hunks: Hunk[] } | undefined
}

type Comparison = { kind: 'binary' | 'oversized' } | { kind: 'text'; before: boolean; after: boolean; hunks: Hunk[]; coarse: boolean }

interface Changed {
  path: string
  display: string
  comparison: Comparison
}

interface Turn {
  number: number
  root: { dir: string; path: string }
  /** By real path, as of before the turn's first save. */
  before: Map<string, Side>
  mode: Access['mode']
  /** Never rejects. */
  baseline: Promise<Baseline | undefined>
  recorded: boolean
  unrecordedWork: boolean
}

const GIT_TIMEOUT_MS = 30_000

export class ChangeLog {
  private readonly source: Announcer
  private readonly session: RemoteSession
  private readonly differ: Differ
  private readonly limits: Limits
  /** By the sequence number of the event that announced them. */
  private readonly records = new Map<number, { summary: object; files: Changed[] }>()
  private turn: Turn | undefined

  constructor(source: Session, session: RemoteSession, differ: Differ, limits: Limits) {
    this.source = source as unknown as Announcer
    this.session = session
    this.differ = differ
    this.limits = limits
  }

  start(number: number, root: Turn['root'], mode: Access['mode']): void {
    const baseline = Promise.resolve(this.turn?.baseline).then((earlier) => takeBaseline(this.access(mode), root.path, earlier).catch(withoutGit))
    this.turn = { number, root, before: new Map(), mode, baseline, recorded: false, unrecordedWork: false }
  }

  /** Whatever may change files waits for this. */
  async ready(): Promise<void> {
    await this.turn?.baseline
  }

  mayHaveChanged(): void {
    if (this.turn) this.turn.unrecordedWork = true
  }

  private access(mode: Access['mode']): Access {
    const { maxFileBytes, timeoutMs = GIT_TIMEOUT_MS } = this.limits
    return { session: this.session, mode, maxFileBytes, signal: AbortSignal.timeout(timeoutMs) }
  }

  note(file: RemoteFile, side: Side): void {
    const { turn } = this
    this.mayHaveChanged()
    // As in DSH, scratch files stay off the list.
    if (!turn || turn.before.has(file.real) || (within('/tmp', file.real) && !within(turn.root.path, file.real))) return
    const oversized = typeof side === 'object' && Buffer.byteLength(side.text) > this.limits.maxFileBytes
    turn.before.set(file.real, oversized ? 'oversized' : side)
  }

  /** Announces the turn's changes so far. It never rejects: a turn whose files cannot be read has no list. */
  async record(): Promise<void> {
    const { turn } = this
    if (!turn?.unrecordedWork) return
    turn.unrecordedWork = false
    try {
      const changes = [...(await this.sidesOf(turn))].map(([real, sides]) => sides && this.changed(turn, real, ...sides))
      const all = changes.filter((change) => change !== undefined).toSorted((left, right) => (left.display < right.display ? -1 : 1))
      if (all.length === 0 && !turn.recorded) return
      turn.recorded = true
      const { seq } = this.source.append('workspace/changes', { turn: turn.number })
      this.records.set(seq, { summary: summarize(turn, all, this.limits.maxFiles), files: all.slice(0, this.limits.maxFiles) })
    } catch (error) {
      service.log(`the list of changed files could not be made: ${(error as Error).message}`)
    }
  }

  summary(seq: number): object | undefined {
    return this.records.get(seq)?.summary
  }

  diff(seq: number, index: number): object | undefined {
    const file = this.records.get(seq)?.files[index]
    return file && { path: file.path, display: file.display, ...file.comparison }
  }

  private async sidesOf(turn: Turn): Promise<Map<string, [Side, Side] | undefined>> {
    const baseline = await turn.baseline
    const sides = (baseline && (await changesSince(this.access(turn.mode), baseline, [...turn.before.keys()]).catch(withoutGit))) ?? new Map()
    const unknownToGit = [...turn.before].filter(([real]) => !sides.has(real))
    // Read again, since a command may have changed them further.
    await Promise.all(unknownToGit.map(async ([real, before]) => sides.set(real, [before, await readSide(this.session, real, this.limits.maxFileBytes)])))
    return sides
  }

  private changed({ root }: Turn, real: string, before: Side, after: Side): Changed | undefined {
    if (typeof before === 'object' && typeof after === 'object' ? before.text === after.text : before === 'absent' && after === 'absent') return undefined
    const relative = within(root.path, real) ? posix.relative(root.path, real) : undefined
    // The page hands the path back with nothing to say whose it is.
    return { path: relative ?? spell(this.session.place, real), display: relative ?? real, comparison: this.compare(before, after) }
  }

  private compare(before: Side, after: Side): Comparison {
    const unreadable = (['oversized', 'binary'] as const).find((kind) => kind === before || kind === after)
    if (unreadable) return { kind: unreadable }
    const [old, now] = [linesOf(before), linesOf(after)]
    const patch = this.differ.structuredPatch('', '', textOf(old), textOf(now), undefined, undefined, { context: 3, timeout: this.limits.diffTimeoutMs })
    const replaced = (): Hunk => ({
      oldStart: 1,
      oldLines: old.length,
      newStart: 1,
      newLines: now.length,
      lines: [...old.map((line) => `-${line}`), ...now.map((line) => `+${line}`)],
    })
    return { kind: 'text', before: before !== 'absent', after: after !== 'absent', hunks: patch?.hunks ?? [replaced()], coarse: !patch }
  }
}

function withoutGit(error: Error): undefined {
  service.log(`this turn's list of changed files will miss what commands changed: ${error.message}`)
  return undefined
}

function linesOf(side: Side): string[] {
  return typeof side === 'object' && side.text !== '' ? side.text.replace(/\n$/, '').split('\n') : []
}

function textOf(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('')
}

function summarize({ number, root }: Turn, all: Changed[], maxFiles: number): object {
  const files = all.map(({ path, display, comparison }) => {
    const lines = comparison.kind === 'text' ? comparison.hunks.flatMap((hunk) => hunk.lines) : []
    const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length
    return { path, display, added: count('+'), deleted: count('-'), ...(comparison.kind !== 'text' && { [comparison.kind]: true }) }
  })
  const sum = (what: 'added' | 'deleted'): number => files.reduce((total, file) => total + file[what], 0)
  // Releases of DSH 0.2 differ in what they call the folder.
  return { turn: number, cwd: root.dir, root: root.dir, files: files.slice(0, maxFiles), total: files.length, added: sum('added'), deleted: sum('deleted') }
}
