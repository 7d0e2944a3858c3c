import { SandboxUnavailableError } from '@deepseek-ai/dsh-sandbox';
import LocalSandboxProvider from '@deepseek-ai/dsh-sandbox-local';
import { callerOf } from './caller.js';
import { markRemote } from './marker.js';
import { anchors } from './runtime.js';
export default class RoutingSandbox extends LocalSandboxProvider {
    confine(argv, policy, ...rest) {
        if (policy.sessionId === undefined || argv[0] === process.execPath || !anchors.locate(policy.workspaceRoot)) {
            return Reflect.apply(super.confine, this, [argv, policy, ...rest]);
        }
        const { session, tool } = callerOf(this.ctx);
        const { sandbox, reason } = session?.facts?.confinement ?? {};
        if (session && reason && tool?.failure === undefined) {
            session.refused = true;
            throw new SandboxUnavailableError(policy.mode, `on the remote machine, ${reason}`);
        }
        return {
            argv: markRemote(argv, policy),
            enforcement: sandbox?.enforcement ?? 'partial',
            denialSignatures: sandbox ? [sandbox.denial] : [],
            runnerFailureRules: sandbox ? [{ fatalSignatures: [sandbox.runnerFailure], allowedExitCodes: sandbox.runnerStatus ? [sandbox.runnerStatus] : undefined }] : [],
        };
    }
}
