// Our sections of the system prompt.

import type { Context } from '@deepseek-ai/cordis'
import type { PromptAssembly } from '@deepseek-ai/dsh-system-prompt'
import { remoteSessionOf, type RemoteSession } from './caller.js'
import { config } from './config.js'

/** A machine's own words, kept short and quoted. */
export function quote(fact: string): string {
  return JSON.stringify(fact.slice(0, 100))
}

/** `textFor` is given no session for a local one, and returns undefined to leave the section out. */
export function addSection(ctx: Context, name: string, variable: string, textFor: (session: RemoteSession | undefined) => Promise<string> | undefined): void {
  // DSH wants a section's text at once, so this one only holds the place, and is dropped while empty.
  ctx.inject(['systemPrompt'], ({ systemPrompt }) => void systemPrompt.section({ name, order: config.prompt.order, text: '' }))
  ctx.on('system-prompt/assemble', async (_assembly, { agent }, next): Promise<PromptAssembly> => {
    const assembly = await next()
    const text = await textFor(remoteSessionOf(agent?.session))
    if (text === undefined) return assembly
    // Through a variable, because its value is not scanned for "{{" again.
    return {
      ...assembly,
      sections: assembly.sections.map((section) => (section.name === name ? { ...section, text: `{{${variable}}}` } : section)),
      variables: { ...assembly.variables, [variable]: text },
    }
  })
}
