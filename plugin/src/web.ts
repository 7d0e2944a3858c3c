// Carries the page's calls to the service. Only DSH's web profile has a page.

import type { Context } from '@deepseek-ai/cordis'
import { service } from './runtime.js'
import { whileListening } from './service.js'

export interface WebConfig {
  /** Also serves the hosts named with `dsh web --trusted-host`. Whoever reaches one can use every machine. */
  allowTrustedHosts?: boolean
}

/** Only versions of DSH that have a login say who calls. */
interface Peer {
  principal?: { kind?: string }
}

type Handler = (endpoint: string, payload: unknown, signal: AbortSignal, peer?: Peer) => Promise<{ ok: true; value: unknown }>

/** What every version of DSH offers, under types that differ. */
interface WebHost {
  connection: { rpc: { handle(channel: string, handler: Handler, options: { authority: 'loopback' | 'trusted-host' }): unknown } }
  webServer: { host?: string }
}

const LOOPBACK = /^(127\.\d+\.\d+\.\d+|::1|localhost)$/

/** DSH tells a local caller by the Host header, which proves nothing once its port is open to a network. */
export function refusal(listensOn: string | undefined, peer: Peer | undefined, config: WebConfig): string | undefined {
  if (peer !== undefined && peer.principal?.kind !== 'owner') return 'only the owner of this DSH may use its remote machines'
  if (config.allowTrustedHosts === true || listensOn === undefined || LOOPBACK.test(listensOn)) return undefined
  return `DSH listens on ${listensOn}, where other computers can reach it: listen on 127.0.0.1, or set allowTrustedHosts for the dshremote plugin`
}

export function servePage(root: Context, config: WebConfig): void {
  root.inject(['connection', 'webServer'], (ctx) => {
    const { connection, webServer } = ctx as unknown as WebHost
    // Nobody watches a web server's terminal, so a question there would hang the turn.
    service.flags.push('--web')

    const answer = async (...[endpoint, payload, signal, peer]: Parameters<Handler>): Promise<unknown> => {
      const refused = refusal(webServer.host, peer, config)
      // The Local tab needs this one, and must work without the service.
      if (endpoint === 'local-picker') return { value: localPicker(ctx) }
      if (refused) return { problem: { code: 'refused', message: refused } }
      const call = service.open('gui', { endpoint, payload }, signal)
      return (await whileListening(signal, () => call.abandon(), call.gather())).result
    }
    // DSH's client accepts only its own error codes, so ours travel as values.
    const handler: Handler = async (...call) => ({
      ok: true,
      value: await answer(...call).catch((error: Error) => ({ problem: { code: 'service', message: error.message } })),
    })
    connection.rpc.handle('/dshremote', handler, { authority: config.allowTrustedHosts === true ? 'trusted-host' : 'loopback' })
  })
}

function localPicker(ctx: Context): string | undefined {
  const picker = ctx.get('directoryPicker') as { capability(): { kind: string } } | undefined
  return picker?.capability().kind
}
