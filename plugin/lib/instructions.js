import { posix } from 'node:path';
import { remoteSessionOf } from './caller.js';
import { workingDirectoryOf } from './working-directory.js';
export function findNestedInstructions(ctx) {
    ctx.on('tools/post-execute', async (exec, _result, next) => {
        const decision = await next();
        const session = remoteSessionOf(exec.agent?.session);
        const args = exec.arguments;
        if (exec.agent && session && typeof args?.file_path === 'string' && /^\/|\.\./.test(args.file_path) && !args.file_path.startsWith(session.place.top.dir)) {
            const { path } = workingDirectoryOf(ctx, exec.agent.session, session);
            Reflect.set(exec, 'arguments', Object.freeze({ ...args, file_path: posix.relative(path, posix.resolve(path, args.file_path)) }));
        }
        return decision;
    }, { prepend: true });
}
