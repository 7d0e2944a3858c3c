import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useRef, useState } from 'react'
import { emptyForm, type Machine } from './api.js'
import { Placeholder, ProblemNotice } from './controls.js'
import { Distros } from './Distros.js'
import { hostWorkspaces } from './host.js'
import { Icon } from './Icon.js'
import { useLive } from './live.js'
import { MachineCard } from './MachineCard.js'
import { MachineDialog } from './MachineDialog.js'
import { Offers } from './Offers.js'
import { t } from './text.js'

/** A removed machine is listed until its workspaces are deleted from the sidebar too. */
function matters({ status, workspaces }: Machine): boolean {
  const listed = hostWorkspaces()?.getSnapshot().items
  return status !== 'removed' || !listed || listed.some(({ path }) => workspaces.some(({ anchor }) => anchor === path))
}

export function Settings() {
  const { loaded, problem, machines: all } = useLive()
  const machines = all.filter(matters)
  const [adding, setAdding] = useState(false)
  const title = useRef<HTMLHeadingElement>(null)
  return (
    <section className="dr dr-settings">
      <h2 ref={title} tabIndex={-1}>
        {t('machines.title')}
      </h2>
      <div className="dr-row">
        <p className="dr-intro dr-spacer">{t('machines.intro')}</p>
        <Button size="sm" variant="primary" icon={<Icon name="plus" />} disabled={problem !== undefined} onClick={() => setAdding(true)}>
          {t('machine.add')}
        </Button>
      </div>
      <ProblemNotice problem={problem} />
      <Distros />
      {!loaded && <Placeholder icon="spinner" title={t('loading')} />}
      {loaded && !problem && machines.length === 0 && (
        <div className="dr-card">
          <Placeholder icon="server" title={t('machines.none')}>
            <p className="dr-hint">{t('machines.none.hint')}</p>
          </Placeholder>
        </div>
      )}
      {machines.map((machine) => (
        <MachineCard key={machine.form.id} machine={machine} onRemoved={() => title.current?.focus()} />
      ))}
      <Offers />
      {adding && <MachineDialog initial={emptyForm} onClose={() => setAdding(false)} />}
    </section>
  )
}
