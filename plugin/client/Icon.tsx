// Our own, because DSH's icons have other names in each version.

const PATHS = {
  server: 'M3.5 2.5h9a1 1 0 0 1 1 1v2.5a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1V3.5a1 1 0 0 1 1-1ZM3.5 9h9a1 1 0 0 1 1 1v2.5a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1V10a1 1 0 0 1 1-1ZM5 4.75h.5M5 11.25h.5',
  folder: 'M1.75 4.25a1.5 1.5 0 0 1 1.5-1.5h2.6l1.6 1.75h5.3a1.5 1.5 0 0 1 1.5 1.5v5.75a1.5 1.5 0 0 1-1.5 1.5h-9.5a1.5 1.5 0 0 1-1.5-1.5Z',
  home: 'M2.75 7 8 2.5 13.25 7v5.5a1 1 0 0 1-1 1H9.75V9.5h-3.5v4H3.75a1 1 0 0 1-1-1Z',
  chevron: 'm6.25 4 4 4-4 4',
  plus: 'M8 3v10M3 8h10',
  close: 'm4 4 8 8M12 4l-8 8',
  check: 'm3.25 8.5 3.25 3.25 6.25-7',
  alert: 'M8 2.25 14.25 13.25H1.75ZM8 6.5v3M8 11.4v.1',
  lock: 'M4.25 7h7.5a1 1 0 0 1 1 1v4.5a1 1 0 0 1-1 1h-7.5a1 1 0 0 1-1-1V8a1 1 0 0 1 1-1ZM5.25 7V5.25a2.75 2.75 0 0 1 5.5 0V7',
  search: 'M7.25 2.5a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5ZM10.75 10.75l3 3',
  refresh: 'M13.25 8a5.25 5.25 0 1 1-1.6-3.77L13.25 5.75M13.25 2.5v3.25H10',
  spinner: 'M8 2.5A5.5 5.5 0 1 1 2.5 8',
}

export type IconName = keyof typeof PATHS

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className={`dr-icon dr-icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}
