// The section of the system prompt that tells the model which machine it works on.

import type { Context } from '@deepseek-ai/cordis'
import { remoteSessionOf, type Facts, type RemoteSession } from './caller.js'
import { config } from './config.js'
import { service } from './runtime.js'
import { addSection, quote } from './section.js'
import { distributionLines } from './wsl-prompt.js'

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

  addSection(ctx, 'dshremote:machine', 'remote_machine', (session) => session && sectionFor(session))
}
