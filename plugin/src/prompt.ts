// Tells the model the remote working folder wherever DSH would name the anchor.

import type { Context } from '@deepseek-ai/cordis'
import type { PromptAssembly } from '@deepseek-ai/dsh-system-prompt'
import { remoteSessionOf } from './caller.js'

const LOCAL_CODE = {
  name: 'dshremote:local-code',
  text: 'The workspace is on another machine than the one where run_code runs. Reach its files and programs only through the tools, never through Node APIs such as fs or child_process.',
}

export function hideAnchors(ctx: Context): void {
  ctx.on(
    'system-prompt/assemble',
    async (_assembly, { agent }, next): Promise<PromptAssembly> => {
      const assembly = await next()
      const session = remoteSessionOf(agent?.session)
      if (!session) return assembly

      await session.opening
      const notes = assembly.tools.some(({ name }) => name === 'run_code') ? [LOCAL_CODE] : []

      // Through variables, because their values are not scanned for "{{" again.
      const { path } = session.place
      const reword = <Part extends { text: string }>(part: Part): Part => ({
        ...part,
        text: part.text.replaceAll(JSON.stringify(session.dir), '{{cwd_quoted}}').replaceAll(session.dir, '{{cwd}}'),
      })
      return {
        ...assembly,
        sections: [...assembly.sections.map(reword), ...notes],
        contexts: assembly.contexts.map(reword),
        variables: { ...assembly.variables, cwd: path, cwd_quoted: JSON.stringify(path) },
      }
    },
    { prepend: true },
  )
}
