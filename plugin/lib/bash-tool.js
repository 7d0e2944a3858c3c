import * as bashTool from '@deepseek-ai/dsh-tool-bash';
import { remoteSessionOf } from './caller.js';
const PWSH_ADVICE = 'tool:pwsh';
export function giveBashToRemoteSessions(ctx) {
    ctx.on('agent/created', ({ agent }) => {
        const tools = agent.ctx.get('tools');
        if (!remoteSessionOf(agent.session) || !tools?.get('pwsh', agent))
            return;
        if (!tools.get('bash', agent))
            agent.ctx.plugin(bashTool, {});
        tools.restrict({ deny: ['pwsh'] });
        agent.ctx.get('systemPrompt')?.section({ name: PWSH_ADVICE, order: 0, text: '' });
    });
}
