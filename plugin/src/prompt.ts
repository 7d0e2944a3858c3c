// Tells the model the remote working folder wherever DSH would name the anchor.

import type { Context } from '@deepseek-ai/cordis'
import type { Agent } from '@deepseek-ai/dsh-agent'
import type { AssembledContext, PromptAssembly } from '@deepseek-ai/dsh-system-prompt'
import { remoteSessionOf } from './caller.js'
import { DIRECTORY_CONTEXT, workingDirectoryOf } from './working-directory.js'

const LOCAL_CODE = {
  name: 'dshremote:local-code',
  text: 'The workspace is on another machine than the one where run_code runs. Reach its files and programs only through the tools, never through Node APIs such as fs or child_process.',
}

/** DSH 0.2 no longer shows its tools to those who change the prompt. */
function runsCode(ctx: Context, agent: Agent, { tools }: Partial<PromptAssembly>): boolean {
  return tools ? tools.some(({ name }) => name === 'run_code') : ctx.get('tools')?.get('run_code', agent) !== undefined
}

export function hideAnchors(ctx: Context): void {
  ctx.on(
    'system-prompt/assemble',
    async (_assembly, { agent }, next): Promise<PromptAssembly> => {
      const assembly = await next()
      const session = remoteSessionOf(agent?.session)
      if (!agent || !session) return assembly
      await session.opening

      const current = workingDirectoryOf(ctx, agent.session, session)
      const spellings = [current, { dir: session.dir, path: session.place.path }]
        .flatMap(({ dir, path }) => [{ local: JSON.stringify(dir), remote: JSON.stringify(path) }, { local: dir, remote: path }])
        // Through variables, because their values are not scanned for "{{" again.
        .map((spelling, at) => ({ ...spelling, variable: `remote_path_${at}` }))
      const reword = <Part extends { text: string; interpolate?: boolean }>(part: Part): Part => ({
        ...part,
        text: spellings.reduce((text, { local, remote, variable }) => text.split(local).join(part.interpolate === false ? remote : `{{${variable}}}`), part.text),
      })
      // DSH 0.2 writes a context anew after this, unless it does not know its name.
      const rewordContext = (context: AssembledContext): AssembledContext => {
        const reworded = reword(context)
        return reworded.text === context.text || context.name === DIRECTORY_CONTEXT ? reworded : { ...reworded, name: `${context.name}:remote` }
      }
      return {
        ...assembly,
        sections: [...assembly.sections.map(reword), ...(runsCode(ctx, agent, assembly) ? [LOCAL_CODE] : [])],
        contexts: assembly.contexts.map(rewordContext),
        variables: { ...assembly.variables, cwd: current.path, ...Object.fromEntries(spellings.map(({ variable, remote }) => [variable, remote])) },
      }
    },
    { prepend: true },
  )
}
