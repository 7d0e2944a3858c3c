// The section of the system prompt that tells the model which machine it works on.

import type { Context } from '@deepseek-ai/cordis'
import type { PromptAssembly } from '@deepseek-ai/dsh-system-prompt'
import { remoteSessionOf, type Facts, type RemoteSession } from './caller.js'
import { config } from './config.js'
import { service } from './runtime.js'
import { distributionLines } from './wsl-prompt.js'

const SECTION = 'dshremote:machine'

/** A machine's own words, kept short and quoted. */
function quote(fact: string): string {
  return JSON.stringify(fact.slice(0, 100))
}

/** One line for each thing that the model should know of a machine. Nothing here may change from step to step. */
function factLines(facts: Facts): string[] {
  return [
    `User ${quote(facts.user)}, system ${quote(facts.system)}, login shell ${quote(facts.shell)}.`,
    !facts.bash && 'It has no bash, so the bash tool runs commands with a POSIX sh. Avoid arrays, [[ ]], process substitution and other features of bash.',
    !facts.ripgrep && 'It has no system-wide rg. The glob and grep tools work without it.',
    !facts.confinement.sandbox && 'It has no sandbox, so commands are refused in every permission mode but danger-full-access.',
    ...(facts.wsl ? distributionLines(facts.wsl) : []),
  ].filter((line) => line !== false)
}

function describe(name: string, facts: Facts | undefined): string {
  const { notes, machineNotes } = config.prompt
  return [
    `This session works on the remote machine ${quote(name)}. Your file, search and shell tools already act there, so do not use ssh to reach it. Paths and localhost are that machine's, not the user's computer's.`,
    ...(facts ? factLines(facts) : []),
    notes.trim(),
    Object.hasOwn(machineNotes, name) && machineNotes[name]?.trim(),
  ]
    .filter(Boolean)
    .join('\n')
}

export function describeMachines(ctx: Context): void {
  if (!config.prompt.enabled) return
  // A change to the system prompt would empty the model's cache of the conversation.
  const written = new WeakMap<RemoteSession, { text: string; complete: boolean }>()

  const sectionFor = async (session: RemoteSession): Promise<string> => {
    const kept = written.get(session)
    if (kept) return kept.text
    // The name needs no connection, so the user's notes apply from the first step even to a machine that is down.
    const name = await service.ask<string>('name', { workspace: session.dir }).then(({ result }) => result, () => undefined)
    await session.opening
    const text = name === undefined ? '' : describe(name, session.facts)
    written.set(session, { text, complete: name !== undefined && session.facts !== undefined })
    return text
  }
  // What could not be learned at first is added between turns.
  ctx.on('session/event', (source, event) => {
    const session = event.type === 'turn/end' ? remoteSessionOf(source) : undefined
    if (session && !written.get(session)?.complete) written.delete(session)
  })

  // DSH wants a section's text at once, so this one only holds the place, and is dropped while empty.
  ctx.inject(['systemPrompt'], ({ systemPrompt }) => void systemPrompt.section({ name: SECTION, order: config.prompt.order, text: '' }))
  ctx.on('system-prompt/assemble', async (_assembly, { agent }, next): Promise<PromptAssembly> => {
    const assembly = await next()
    const session = remoteSessionOf(agent?.session)
    if (!session) return assembly
    // Through a variable, because its value is not scanned for "{{" again.
    return {
      ...assembly,
      sections: assembly.sections.map((section) => (section.name === SECTION ? { ...section, text: '{{remote_machine}}' } : section)),
      variables: { ...assembly.variables, remote_machine: await sectionFor(session) },
    }
  })
}
