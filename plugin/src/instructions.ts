// DSH loads the instructions of the folders that a tool has touched. It finds them by comparing the
// model's path with the anchor, which misses every absolute remote path, and `~` and Windows paths too.

import { posix } from 'node:path'
import type { Context } from '@deepseek-ai/cordis'
import { remoteSessionOf } from './caller.js'
import { touchedPaths } from './resolve.js'
import { workingDirectoryOf } from './working-directory.js'

export function findNestedInstructions(ctx: Context): void {
  ctx.on(
    'tools/post-execute',
    async (exec, _result, next) => {
      const decision = await next()
      const session = remoteSessionOf(exec.agent?.session)
      const touched = touchedPaths.get(exec)
      if (exec.agent && session && touched !== undefined) {
        const { path } = workingDirectoryOf(ctx, exec.agent.session, session)
        // The tool and the user's hooks have run, so only observers of the result see this.
        Reflect.set(exec, 'arguments', Object.freeze({ ...(exec.arguments as object), file_path: posix.relative(path, touched) }))
      }
      return decision
    },
    { prepend: true },
  )
}
