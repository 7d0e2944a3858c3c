// Tells local from remote. DSH's `spawn` is synchronous, so this is decided here as well as in
// the Go package `anchor`; both are tested from anchor/testdata/routes.json.

import { createHash } from 'node:crypto'
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from 'node:path'

/** What a local path under an anchor stands for. */
export interface Place {
  /** Empty if the folder's record is damaged, which the service then reports. */
  machine: string
  path: string
  /** The highest local folder that still leads to the machine, and its remote path. */
  top: { dir: string; path: string }
}

export function dshHome(): string {
  const configured = process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : '~/.dsh'
  return resolve(configured.replace(/^~(?=$|[\\/])/, homedir))
}

/** Resolves the links in the part of a path that exists. */
export function canonical(path: string): string {
  try {
    if (existsSync(path)) return realpathSync.native(path) // Asking first is far cheaper than an exception.
  } catch {
    // It is out of reach, or has just gone.
  }
  return dirname(path) === path ? path : join(canonical(dirname(path)), basename(path))
}

/** The names that lead from `dir` down to `path`, if it lies there. */
export function below(dir: string, path: string): string[] | undefined {
  const rest = relative(dir, path)
  if (rest === '..' || rest.startsWith(`..${sep}`) || isAbsolute(rest)) return undefined
  return rest === '' ? [] : rest.split(sep)
}

/** `below`, for two resolved paths, at a fraction of its cost where names do not ignore case. */
function namesBelow(dir: string, path: string): string[] | undefined {
  if (sep !== '/') return below(dir, path)
  return path.startsWith(`${dir}/`) ? path.slice(dir.length + 1).split('/') : undefined
}

export class Anchors {
  private readonly mirrors: string[]
  private readonly records: string

  constructor(stateDir: string) {
    this.mirrors = [...new Set([canonical(stateDir), stateDir])].map((dir) => join(dir, 'anchors'))
    this.records = join(stateDir, 'adopted')
  }

  /** Goes by spelling. Undefined means local. */
  locate(path: string): Place | undefined {
    const absolute = resolve(path)
    for (const mirror of this.mirrors) {
      const [machine, ...names] = namesBelow(mirror, absolute) ?? []
      if (machine !== undefined) return mirrored(mirror + sep + machine, machine, names)
    }
    return existsSync(this.records) ? this.adopted(absolute) : undefined
  }

  private adopted(path: string): Place | undefined {
    for (let dir = path; dir !== dirname(dir); dir = dirname(dir)) {
      const file = join(this.records, `${createHash('sha256').update(dir).digest('hex')}.json`)
      if (!existsSync(file)) continue
      const record = readRecord(file)
      return { machine: record.machine, path: posix.join(record.path, ...(below(dir, path) ?? [])), top: { dir, path: record.path } }
    }
    return undefined
  }
}

function mirrored(top: string, machine: string, names: string[]): Place {
  // Only the folders that we made are escaped. DSH appends the rest as the model wrote it.
  const plain = names.map((name, at) => (name.includes('%') && existsSync(join(top, ...names.slice(0, at + 1))) ? unescapeName(name) : name))
  return { machine, path: `/${plain.join('/')}`, top: { dir: top, path: '/' } }
}

function unescapeName(name: string): string {
  return name.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString())
}

function readRecord(file: string): { machine: string; path: string } {
  try {
    const { machine, path } = JSON.parse(new TextDecoder().decode(readFileSync(file))) as Record<string, unknown>
    if (typeof machine === 'string' && typeof path === 'string') return { machine, path }
  } catch {
    // The folder is remote all the same.
  }
  return { machine: '', path: '/' }
}
