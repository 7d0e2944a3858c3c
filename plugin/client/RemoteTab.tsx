import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useMemo, useState } from 'react'
import { call, emptyForm, type Form, type Machine } from './api.js'
import { headline, Particulars, Placeholder, Status, tinted } from './controls.js'
import type { Flow } from './DirectoryFlow.js'
import { Distros } from './Distros.js'
import { FolderBrowser } from './FolderBrowser.js'
import { hostWorkspaces, type Folder } from './host.js'
import { Icon } from './Icon.js'
import { live, useLive } from './live.js'
import { MachineDialog } from './MachineDialog.js'
import { Offers } from './Offers.js'
import { keep, recall } from './preferences.js'
import { t } from './text.js'
import type { Source } from './useListing.js'

const RECENT = 4
const byName = new Intl.Collator(undefined, { numeric: true }).compare

export function RemoteTab({ flow }: { flow: Flow }) {
  const { loaded, problem, machines: all } = useLive()
  const machines = all.filter(({ status }) => status !== 'removed')
  const [chosen, setChosen] = useState<string>()
  const [editing, setEditing] = useState<Form>()
  const [saves, setSaves] = useState(0)
  const withId = (id: string | undefined): Machine | undefined => machines.find(({ form }) => form.id === id)
  // A machine that was just added may not be in the view yet, and no other must be logged in to meanwhile.
  const machine = chosen ? withId(chosen) : (withId(recall('machine')) ?? machines[0])
  const source = useMemo(() => machine && sourceOf(machine.form.id), [machine?.form.id])
  const choose = (id: string): void => {
    keep('machine', id)
    setChosen(id)
  }

  if (problem) {
    return (
      <Placeholder icon="alert" title={headline(problem)}>
        <Particulars problem={problem} />
      </Placeholder>
    )
  }
  return (
    <>
      <Distros chosen={machine?.form.distro} onChoose={choose} />
      {machine && source ? (
        <>
          <div className="dr-row dr-machine-bar">
            <span className="dr-select" style={tinted(machine.form.color)}>
              <Icon name="server" />
              <select aria-label={t('flow.machine')} value={machine.form.id} onChange={(event) => choose(event.target.value)}>
                {machines.map(({ form, destination }) => (
                  <option key={form.id} value={form.id}>
                    {form.name === destination ? form.name : `${form.name} · ${destination}`}
                  </option>
                ))}
              </select>
              <Icon name="chevron" />
            </span>
            <Status machine={machine} />
            <span className="dr-spacer" />
            <Button size="sm" onClick={() => setEditing(machine.form)}>
              {t('machine.edit')}
            </Button>
            <Button size="sm" variant="outline" icon={<Icon name="plus" />} onClick={() => setEditing(emptyForm)}>
              {t('machine.add')}
            </Button>
          </div>
          <FolderBrowser key={`${machine.form.id} ${saves}`} source={source} recent={recentOf(machine)} flow={flow} />
        </>
      ) : loaded && !chosen ? (
        <Placeholder icon="server" title={t('machines.none')}>
          <p className="dr-hint">{t('machines.none.hint')}</p>
          <Button variant="primary" icon={<Icon name="plus" />} onClick={() => setEditing(emptyForm)}>
            {t('machine.add')}
          </Button>
          <Offers onAdded={choose} />
        </Placeholder>
      ) : (
        <Placeholder icon="spinner" title={t('loading')} />
      )}
      {editing && <MachineDialog initial={editing} onSaved={(id) => (choose(id), setSaves(saves + 1))} onClose={() => setEditing(undefined)} />}
    </>
  )
}

function sourceOf(machine: string): Source {
  return {
    async list(wanted = '~', signal) {
      const connected = live.getSnapshot().machines.some(({ form, status }) => form.id === machine && status === 'connected')
      if (!connected) await call('connect', { machine }, signal)
      const { path, home, folders } = await call('folders', { machine, path: wanted }, signal)
      const names = path.split('/').filter(Boolean)
      return {
        path,
        home,
        crumbs: [{ name: '/', path: '/' }, ...names.map((name, at) => ({ name, path: `/${names.slice(0, at + 1).join('/')}` }))],
        entries: folders.toSorted(byName).map((name) => ({ name, path: `${path === '/' ? '' : path}/${name}`, hidden: name.startsWith('.') })),
      }
    },
    create: (path, name) => call('make-folder', { machine, path, name }),
    workspace: (path) => call('pick', { machine, path }),
  }
}

function recentOf({ workspaces }: Machine): Folder[] {
  const used = new Map(hostWorkspaces()?.getSnapshot().items.map(({ path, updatedAt }) => [path, updatedAt]))
  return workspaces
    .toSorted((a, b) => (used.get(b.anchor) ?? '').localeCompare(used.get(a.anchor) ?? ''))
    .slice(0, RECENT)
    .map(({ path }) => ({ name: path.split('/').at(-1) || '/', path }))
}
