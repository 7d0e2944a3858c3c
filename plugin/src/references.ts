// `ctx.fileReferences`: completes "@" from the machine in a remote session, and leaves local ones to DSH.

import type { Context } from '@deepseek-ai/cordis'
import type { Agent } from '@deepseek-ai/dsh-agent'
import type { FileReferenceCandidate } from '@deepseek-ai/dsh-file-reference'
import LocalFileReferences, { type Config } from '@deepseek-ai/dsh-file-reference-local'
import { remoteSessionOf } from './caller.js'
import { service } from './runtime.js'

export default class RoutingFileReferences extends LocalFileReferences {
  /** DSH has filled in its defaults, which differ between versions. */
  private readonly settings: Config

  constructor(ctx: Context, config: Config) {
    super(ctx, config)
    this.settings = config
  }

  override async list(agent: Agent, query: string, signal: AbortSignal): Promise<FileReferenceCandidate[]> {
    const session = remoteSessionOf(agent.session)
    if (!session) return super.list(agent, query, signal)
    const { maxResults, excludedDirectories } = this.settings
    const request = { workspace: session.dir, query, maxResults, excludedDirectories }
    return (await service.ask<FileReferenceCandidate[]>('complete', request, signal)).result
  }
}
