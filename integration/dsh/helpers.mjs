// Does for headless DSH what a person does in the GUI: answers approval
// requests, lists skills, and opens sessions in further workspaces.
import { randomUUID } from 'node:crypto'
import { createUserMessage } from '@deepseek-ai/dsh-llm'

export const inject = ['agents', 'agentDefaultModel']

export function apply(ctx, { approver, allow, companions, listsSkills }) {
  const listSkills = async ({ agent }, next) => {
    await ctx.agents.withoutInitiator(() => ctx.get('skills').list({ cwd: agent.session.header.cwd, scope: agent }))
    return next()
  }
  if (listsSkills) ctx.on('agent/pre-step', listSkills, { prepend: true })
  if (approver) {
    ctx.on('approval/request', async ({ reason }) => (reason?.includes(allow) ? 'allowed-once' : 'rejected'))
  }
  companions?.forEach(async (cwd, index) => {
    await ctx.get('loader').await()
    const { provider, model } = ctx.agentDefaultModel.currentSelection()
    const { agent } = await ctx.agents.create({
      sessionId: `session-${randomUUID()}`,
      meta: { cwd },
      agentOptions: { provider, model },
    })
    await agent.whenIdle()
    agent.followup(createUserMessage({ content: [{ type: 'text', text: String(index) }], source: { kind: 'user' } }))
  })
}
