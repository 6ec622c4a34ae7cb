import type { Receipt, StepRecord } from '@/lib/model/action';
import type { SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { failureDetail, failureText, t, translate } from '@/lib/platform/i18n';
import { Button, Buttons } from './button';
import { seconds } from './wording';

function stepResult({ failure, tookMs }: StepRecord) {
  if (failure) return t(failure.cause === 'no-answer' ? 'step_no_answer' : 'step_failed');
  return tookMs === undefined ? '…' : seconds(tookMs);
}

export const Steps = ({ steps }: { steps: StepRecord[] }) => (
  <ol>
    {steps.map((step) => (
      <li key={step.id} class="row faint">
        <span class="fill">{translate(step.label)}</span>
        {stepResult(step)}
      </li>
    ))}
  </ol>
);

interface RemarkOptions {
  /** The view already says why the server can't be read. */
  isOffline?: boolean;
  /** The view shows the steps too. */
  listsSteps?: boolean;
}

/** What went wrong, what was sent, what may remain, and what to do next. */
export function remarksOf(receipt: Receipt, { isOffline, listsSteps }: RemarkOptions = {}) {
  const { outcome, failure, steps, remarks, policy } = receipt;
  const stepFailure =
    outcome === 'still-running' && steps.findLast((step) => step.failure)?.failure;
  const isCutShort = outcome === 'unconfirmed' || outcome === 'cancelled';
  const namesSteps = isCutShort && !listsSteps && steps.length > 0;
  const shown = remarks.filter(({ key }) => !(namesSteps && key === 'remark_sent'));
  return [
    (policy === 'auto-stop' || policy === 'carry-on') &&
      t(receipt.request.action === 'stop' ? 'remark_automatic' : 'remark_carried_on'),
    outcome === 'superseded' && !receipt.headline && t('remark_superseded'),
    failure && !isOffline && failureText(failure),
    stepFailure &&
      stepFailure.cause !== 'no-answer' &&
      `${failureText(stepFailure)} ${failureDetail(stepFailure)}`,
    ...(outcome === 'needs-consent' ? [] : shown.map(translate)),
    namesSteps && t('remark_steps', steps.map(({ label }) => translate(label)).join('; ')),
    failure && !['continue', 'answer'].includes(receipt.request.action) && t('remark_unconfirmed'),
  ].filter((remark) => typeof remark === 'string');
}

export function ConsentRequest({
  server,
  session,
  consent,
}: SessionProps & { consent: NonNullable<Receipt['consent']> }) {
  const ask = commandsFor(server, session);
  return (
    <div class="stack">
      {consent.explanation.map((paragraph) => (
        <p key={paragraph.key}>{translate(paragraph)}</p>
      ))}
      {consent.source && <Source source={consent.source} />}
      <Buttons>
        <Button look="primary" onPress={() => ask.consent(consent.stepId)}>
          {translate(consent.accept)}
        </Button>
        <Button onPress={ask.dismiss}>{t('action_not_now')}</Button>
      </Buttons>
    </div>
  );
}

/** Text that may scroll, which the keyboard must be able to reach. */
export const Scrollable = ({ children }: { children: string }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: scrolling needs the focus
  <pre tabIndex={0}>{children}</pre>
);

/** The text stands outside the `details`, so that a view that grows upward can put it on top. */
export const Source = ({ source }: { source: string }) => (
  <div class="source">
    <details>
      <summary>{t('action_show_source')}</summary>
    </details>
    <Scrollable>{source}</Scrollable>
  </div>
);
