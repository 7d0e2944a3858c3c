import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { TestButton, type Test } from './ConnectionTest.js'
import { t } from './text.js'

/** The buttons under a machine's form. */
export function MachineFooter({ test, onTest, onCancel }: { test: Test; onTest: () => void; onCancel: () => void }) {
  return (
    <footer>
      <TestButton test={test} onStart={onTest} />
      <span className="dr-spacer" />
      <Button variant="outline" onClick={onCancel}>
        {t('cancel')}
      </Button>
      <Button variant="primary" type="submit">
        {t('form.save')}
      </Button>
    </footer>
  )
}
