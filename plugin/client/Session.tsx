// Shows on which machine a session works.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import { Badge, Status } from './controls.js'
import { findWorkspace, useLive } from './live.js'
import { MachineDialog } from './MachineDialog.js'
import { openPathsOf } from './openPath.js'
import { t } from './text.js'
import { Trouble } from './Trouble.js'

/** What DSH gives every slot of a session. */
interface SessionProps {
  sessionId: string
  useSessions<Value>(select: (sessions: { byId: Record<string, { cwd?: string } | undefined> }) => Value): Value
}

function usePlace({ sessionId, useSessions }: SessionProps): ReturnType<typeof findWorkspace> {
  return findWorkspace(useLive().machines, useSessions(({ byId }) => byId[sessionId]?.cwd))
}

/** In the header, which stays in sight while an approval takes the composer's place. */
export function SessionBadge(props: SessionProps) {
  const place = usePlace(props)
  const anchor = place?.workspace.anchor
  useEffect(() => (anchor === undefined ? undefined : openPathsOf(anchor)), [anchor])
  if (!place) return null
  return (
    <span className="dr dr-row" title={`${place.machine.destination}:${place.workspace.path}`}>
      <Badge form={place.machine.form} />
    </span>
  )
}

/** Above the composer, also on the new-session page. */
export function SessionStrip(props: SessionProps) {
  const place = usePlace(props)
  const [editing, setEditing] = useState(false)
  if (!place) return null
  const { machine, workspace } = place
  return (
    <section className="dr dr-strip" aria-label={t('flow.machine')}>
      <Trouble machine={machine} stranded={t('machine.stranded', { name: machine.form.name })}>
        <Button size="sm" variant="outline" onClick={() => setEditing(true)}>
          {t('machine.edit')}
        </Button>
      </Trouble>
      <div className="dr-row">
        <Badge form={machine.form} />
        <bdi className="dr-hint dr-clip dr-spacer">{workspace.path}</bdi>
        <Status machine={machine} />
      </div>
      {editing && <MachineDialog initial={machine.form} onClose={() => setEditing(false)} />}
    </section>
  )
}
