// A stand-in for DSH 0.2's package of this name. It only notes the folders whose turns it would record.
export const inject = ['subprocess', 'fs']

export const Config = (given) => ({ maxFiles: 500, maxFileBytes: 2 << 20, diffTimeoutMs: 10_000, ...given })

export function apply(ctx) {
  const heard = []
  ctx.provide('workspaceChanges', { heard, summary: () => 'of the stock service', diff: async () => undefined })
  ctx.on('session/event', (session, event) => void (event.type === 'turn/start' && heard.push(session.header.cwd)))
}
