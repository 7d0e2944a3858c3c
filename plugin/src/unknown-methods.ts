// A later DSH may give its file system methods that we do not know. Inherited as they are, they
// would take a remote file's path for one on this computer.

import { isAbsolute } from 'node:path'
import { FsError, type FsTarget } from '@deepseek-ai/dsh-fs'
import { anchors } from './runtime.js'
import { fileOf } from './target.js'

/** These only compare or spell paths. */
const HARMLESS = new Set(['processPathFromHostPath'])

/** Whether an argument is a remote target, a path under an anchor, or options whose folder is one. */
function isRemote(argument: unknown): boolean {
  if (Array.isArray(argument)) return argument.some(isRemote)
  if (typeof argument === 'string') return isAbsolute(argument) && anchors.locate(argument) !== undefined
  const { targetKey, cwd } = (argument ?? {}) as { targetKey?: unknown; cwd?: unknown }
  return typeof targetKey === 'string' ? fileOf(argument as FsTarget) !== undefined : cwd !== undefined && isRemote(cwd)
}

/** Makes each method that `provider` only inherits refuse remote arguments. */
export function refuseUnknownMethods({ prototype }: { prototype: object }): void {
  for (let parent = Object.getPrototypeOf(prototype) as object; parent !== Object.prototype; parent = Object.getPrototypeOf(parent) as object) {
    for (const [name, { value: inherited }] of Object.entries(Object.getOwnPropertyDescriptors(parent))) {
      if (typeof inherited !== 'function' || Object.hasOwn(prototype, name) || HARMLESS.has(name)) continue
      Reflect.set(prototype, name, function (this: object, ...args: unknown[]): unknown {
        if (!args.some(isRemote)) return Reflect.apply(inherited, this, args)
        const refusal = new FsError(`dshremote cannot do this DSH's "${name}" on a remote workspace: use another tool, and upgrade dshremote`, 'FS_IO_ERROR')
        if (inherited.constructor.name === 'AsyncFunction') return Promise.reject(refusal)
        throw refusal
      })
    }
  }
}
