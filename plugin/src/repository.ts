// Finds, with the machine's git, the files that commands changed. Nothing is written there: what
// differed from HEAD at the start is kept here, and the rest is in that commit.

import { posix } from 'node:path'
import type { FsPathInfo } from '@deepseek-ai/dsh-fs'
import type { RemoteSession } from './caller.js'
import type { Exited } from './remote-process.js'
import { service } from './runtime.js'
import { readSide, sideOf, type Side } from './side.js'
import { within } from './target.js'

/** Each costs the machine a `stat`, so an unignored node_modules must not count. */
const MOST_FILES = 1000

/** Of each side's content. Further files are listed without a comparison. */
const MOST_BYTES = 32 << 20

/** No honest answer of git is longer. */
const MOST_OUTPUT = 2 * MOST_BYTES

// Prints the root, HEAD, the status, an empty record, what the commits since $1 changed, and "end".
const STATUS = `root=$(git rev-parse --show-toplevel) && cd "$root" || exit 0
head=$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)
{ printf '%s\\0' "$root" "$head" && git -c core.fsmonitor= status --porcelain -z -uall --no-renames --ignore-submodules=all &&
  printf '\\0' && git diff-tree -r -z --name-only "\${1:-$head}" "$head" && printf end; } | head -c 1000000`

export interface Access {
  session: RemoteSession
  /** A repository's config can name programs for git to run, so it gets no more rights than the agent has. */
  mode: 'read-only' | 'danger-full-access'
  maxFileBytes: number
  signal: AbortSignal
}

/** A regular file or its absence. Links and folders have no state. */
interface State {
  version?: string
  side: Side
}

/** A repository at one moment. `dirty` has the files that differed from `head`, by real path. */
export interface Baseline {
  root: string
  head: string
  dirty: Map<string, State | undefined>
}

/** Undefined outside a repository, and without git. `earlier` saves reading what has not changed. */
export async function takeBaseline(access: Access, dir: string, earlier?: Baseline): Promise<Baseline | undefined> {
  const status = await statusOf(access, dir, '')
  return status && { root: status.root, head: status.head, dirty: await statesOf(access, status.paths, earlier?.dirty) }
}

/**
 * Both sides of each file that may have changed, or undefined for one that surely has not. Of
 * `saved`, it has those that git knows.
 */
export async function changesSince(access: Access, { root, head, dirty }: Baseline, saved: string[]): Promise<Map<string, [Side, Side] | undefined>> {
  const status = await statusOf(access, root, head)
  if (status?.root !== root) throw new Error('the repository is gone')
  const clean = [...status.paths, ...saved].filter((path) => !dirty.has(path) && within(root, path))
  const committed = await committedStates(access, root, head, clean)
  const before = new Map<string, State | undefined>([...status.paths.map((path) => [path, { side: 'absent' }] as const), ...committed, ...dirty])
  const after = await statesOf(access, [...before.keys()], dirty)
  const comparable = [...before].flatMap(([path, old]) => {
    const now = after.get(path)
    return old && now ? [[path, old === now ? undefined : [old.side, now.side]] as [string, [Side, Side] | undefined]] : []
  })
  return new Map(comparable)
}

async function statusOf(access: Access, dir: string, since: string): Promise<{ root: string; head: string; paths: string[] } | undefined> {
  const [root, head, ...records] = (await run(access, dir, ['sh', '-c', STATUS, 'sh', since])).toString().split('\0')
  if (!root || !head) return undefined
  if (records.pop() !== 'end') throw new Error('git status failed, or said too much')
  const gap = records.indexOf('')
  const names = new Set([...records.slice(0, gap).map((record) => record.slice('XY '.length)), ...records.slice(gap + 1)])
  if (names.size > MOST_FILES) throw new Error(`over ${MOST_FILES} files differ`)
  return { root, head, paths: [...names].map((name) => posix.join(root, name)) }
}

/** A file that has not changed keeps its very state from `known`. */
async function statesOf({ session, maxFileBytes, signal }: Access, paths: string[], known?: Baseline['dirty']): Promise<Baseline['dirty']> {
  const fits = budget(maxFileBytes)
  const stateOf = async (path: string): Promise<State | undefined> => {
    const { result: info } = await service.ask<FsPathInfo | null>('lstat', { workspace: session.dir, cwd: '.', path }, signal)
    if (!info) return { side: 'absent' }
    if (info.type !== 'file') return undefined
    const old = known?.get(path)
    const wanted = fits(info.size ?? 0)
    if (old?.version === info.version) return old
    return { version: info.version, side: wanted ? await readSide(session, path, maxFileBytes, signal) : 'oversized' }
  }
  return new Map(await Promise.all(paths.map(async (path) => [path, await stateOf(path).catch(unlessClosed)] as const)))
}

/** A file that this account may not read is left out, as git leaves it out. */
function unlessClosed(error: Error & { code?: string }): undefined {
  if (error.code !== 'EACCES') throw error
}

async function committedStates(access: Access, root: string, commit: string, paths: string[]): Promise<Baseline['dirty']> {
  const states: Baseline['dirty'] = new Map()
  if (paths.length === 0) return states
  const listing = await run(access, root, ['git', '--literal-pathspecs', 'ls-tree', '-z', '-l', commit, '--', ...paths.map((path) => posix.relative(root, path))])
  const fits = budget(access.maxFileBytes)
  const wanted: { path: string; id: string; size: number }[] = []
  for (const [, mode = '', id = '', size, name = ''] of listing.toString().matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)) {
    const [path, regular] = [posix.join(root, name), mode.startsWith('100')]
    states.set(path, regular ? { side: 'oversized' } : undefined)
    if (regular && fits(Number(size))) wanted.push({ path, id, size: Number(size) })
  }
  if (wanted.length === 0) return states
  const blobs = await run(access, root, ['sh', '-c', `printf '%s\\n' "$@" | git cat-file --batch`, 'sh', ...wanted.map(({ id }) => id)])
  let at = 0
  for (const { path, id, size } of wanted) {
    const heading = `${id} blob ${size}\n`
    if (blobs.toString('latin1', at, at + heading.length) !== heading) throw new Error(`git lacks the old content of ${path}`)
    at += heading.length
    states.set(path, { side: sideOf(blobs.subarray(at, at + size)) })
    at += size + 1
  }
  return states
}

function budget(maxFileBytes: number): (size: number) => boolean {
  let left = MOST_BYTES
  return (size) => size <= maxFileBytes && (left -= size) >= 0
}

async function run({ session, mode, signal }: Access, cwd: string, argv: string[]): Promise<Buffer> {
  const request = { workspace: session.dir, cwd, argv, env: { GIT_OPTIONAL_LOCKS: '0' }, policy: { mode } }
  const { result, first, second } = await service.ask<Exited>('run', request, signal, MOST_OUTPUT)
  if (result.code !== 0 || result.signal) throw new Error(`git failed: ${second.toString().slice(0, 300)}`)
  return first
}
