// DSH loads the instructions of the folders that a tool has touched. It finds them by comparing the
// model's path with the anchor, which misses every absolute remote path.

import { posix } from 'node:path'
import type { Context } from '@deepseek-ai/cordis'
import { remoteSessionOf } from './caller.js'
import { workingDirectoryOf } from './working-directory.js'

export function findNestedInstructions(ctx: Context): void {
  ctx.on(
    'tools/post-execute',
    async (exec, _result, next) => {
      const decision = await next()
      const session = remoteSessionOf(exec.agent?.session)
      const args = exec.arguments as { file_path?: unknown } | null | undefined
      if (exec.agent && session && typeof args?.file_path === 'string' && /^\/|\.\./.test(args.file_path) && !args.file_path.startsWith(session.place.top.dir)) {
        const { path } = workingDirectoryOf(ctx, exec.agent.session, session)
        // The tool and the user's hooks have run, so only observers of the result see this.
        Reflect.set(exec, 'arguments', Object.freeze({ ...args, file_path: posix.relative(path, posix.resolve(path, args.file_path)) }))
      }
      return decision
    },
    { prepend: true },
  )
}
