import LocalSandboxProvider from '@deepseek-ai/dsh-sandbox-local';
import { callerOf } from './caller.js';
import { markRemote } from './marker.js';
import { anchors } from './runtime.js';
export default class RoutingSandbox extends LocalSandboxProvider {
    confine(argv, policy, ...rest) {
        if (policy.sessionId === undefined || argv[0] === process.execPath || !anchors.locate(policy.workspaceRoot)) {
            return Reflect.apply(super.confine, this, [argv, policy, ...rest]);
        }
        const sandbox = callerOf(this.ctx).session?.confinement?.sandbox;
        return {
            argv: markRemote(argv, policy),
            enforcement: sandbox?.enforcement ?? 'partial',
            denialSignatures: sandbox ? [sandbox.denial] : [],
            runnerFailureRules: sandbox ? [{ fatalSignatures: [sandbox.runnerFailure] }] : [],
        };
    }
    sharesPids() {
        const { runnerArgv } = this;
        try {
            const profile = runnerArgv?.call(this, 'bwrap', { mode: 'read-only', workspaceRoot: '/' });
            return Array.isArray(profile) && profile.includes('--ro-bind') && !profile.some((flag) => /^--unshare-(pid|all)$/.test(flag));
        }
        catch {
            return false;
        }
    }
}
