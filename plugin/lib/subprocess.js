import { spawnSync } from 'node:child_process';
import { isAbsolute, posix, resolve } from 'node:path';
import LocalSubprocessRuntime from '@deepseek-ai/dsh-subprocess-local';
import { argumentOf, callerOf, LOCAL_SESSION_REFUSAL } from './caller.js';
import { hostProfile, sharesPids } from './host-profile.js';
import { ESCAPE_REFUSAL, judge } from './local-files.js';
import { localCommand, unmark } from './marker.js';
import { RemoteProcess } from './remote-process.js';
import { anchors } from './runtime.js';
const UNCONFINED = { mode: 'danger-full-access' };
export default class RoutingSubprocessRuntime extends LocalSubprocessRuntime {
    spawn(spec) {
        const caller = callerOf(this.ctx);
        const command = this.route(spec, caller);
        if (!command)
            return super.spawn(spec);
        const profile = command.policy.mode === UNCONFINED.mode ? undefined : hostProfile(this.ctx, { ...command.policy, workspaceRoot: '/' });
        if (command.argv.some((word) => word.includes('\0'))) {
            const [program = '', ...args] = profile ? [...profile, '--', ...command.argv] : command.argv;
            spawnSync(program, args);
        }
        return new RemoteProcess(spec, { ...command, policy: { ...command.policy, sharePids: sharesPids(profile) } }, caller);
    }
    route(spec, caller) {
        const marked = unmark(spec.argv);
        if (marked) {
            const workspace = marked.policy.workspaceRoot;
            return { workspace, cwd: workdirOf(spec, caller, workspace), argv: marked.argv, orSh: true, policy: { mode: marked.policy.mode, workspace } };
        }
        const inAnchor = anchors.locate(spec.cwd) !== undefined;
        if (inAnchor && caller.agent && !caller.session)
            throw new Error(LOCAL_SESSION_REFUSAL);
        if (localCommand.getStore() || spec.argv[0] === process.execPath || 'control' in spec.stdio)
            return undefined;
        const workspace = caller.session?.dir ?? spec.cwd;
        const [program = '', ...args] = spec.argv;
        if (!/(^|[\\/-])rg(\.exe)?$/.test(program) || args[0] !== '--no-config') {
            return inAnchor ? { workspace, cwd: spec.cwd, argv: [...spec.argv], policy: UNCONFINED } : undefined;
        }
        const remote = caller.session ? !this.searchesLocalFiles(caller, args) : inAnchor;
        return remote ? { workspace, cwd: inAnchor ? spec.cwd : '.', argv: args, search: true, policy: UNCONFINED } : undefined;
    }
    searchesLocalFiles(caller, args) {
        const paths = args.includes('--') ? args.slice(args.indexOf('--') + 1) : [];
        const verdicts = paths.map((path) => judge(this.ctx, caller, path));
        if (verdicts.includes('escapes'))
            throw new Error(`cannot search there: ${ESCAPE_REFUSAL}`);
        return verdicts.length > 0 && verdicts.every((verdict) => verdict === 'local');
    }
    async spawnTerminal(spec) {
        if (unmark(spec.argv) || anchors.locate(spec.cwd) || callerOf(this.ctx).session) {
            throw new Error('dshremote does not support terminals on a remote workspace: use a preset with the plain bash tool, such as the standard one');
        }
        return super.spawnTerminal(spec);
    }
}
function workdirOf(spec, caller, workspace) {
    const workdir = argumentOf(caller, 'workdir');
    const joined = typeof workdir === 'string' && !isAbsolute(workdir) && resolve(workspace, workdir) === spec.cwd;
    return joined ? posix.join('.', workdir) : spec.cwd;
}
