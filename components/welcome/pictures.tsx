import type { State } from '@/lib/model/states';
import { stateName, t } from '@/lib/platform/i18n';
import { StateIcon } from '../common/state-icon';

// Drawn rather than photographed, so that they are in the user's language and theme.

const Line = ({ state, title, text }: { state: State; title: string; text: string }) => (
  <div class="line" data-tone={state}>
    <StateIcon state={state} />
    <strong>{title}</strong>
    <span class="faint one-line">{text}</span>
  </div>
);

export const StuckPicture = () => (
  <>
    <div class="sheet" data-tone="stuck">
      <Line state="stuck" title={stateName('stuck')} text={`bash · ${t('time_quiet', '5:12')}`} />
      <span class="button" data-look="danger">
        {t('action_stop')}
      </span>
    </div>
    <div class="composer" />
  </>
);

export const NightPicture = () => (
  <>
    <div class="sheet">
      <span class="knob" />
      <strong class="one-line">{t('night_switch')}</strong>
    </div>
    <div class="sheet">
      <Line state="waiting" title={t('limit_name')} text={t('limit_resumes', '03:12')} />
    </div>
    <div class="sheet">
      <Line state="needs-you" title={t('welcome_sample_asks')} text={t('notify_allow', 'bash')} />
    </div>
  </>
);

export const MorningPicture = () => (
  <div class="sheet list">
    <strong class="one-line">
      {[t('tally_finished', 5), t('tally_rescued', 2)].join(t('tally_comma'))} · $4.10
    </strong>
    <Line state="finished" title={t('welcome_sample_done')} text={t('welcome_sample_words')} />
    <Line state="finished" title={t('welcome_sample_rescued')} text={t('popup_rescued')} />
  </div>
);
