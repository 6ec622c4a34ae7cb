import { useState } from 'preact/hooks';
import { type PushFormat, pushFormats } from '@/lib/model/push';
import { t, translate } from '@/lib/platform/i18n';
import { sendMessage } from '@/lib/platform/messages';
import { askToReach, changePush } from '@/lib/storage/push';
import { Button } from '../common/button';
import { Mistake } from '../common/fields';
import { formatOf, mistakeText, savePushAddress, typedAddress } from '../common/push-address';
import { mayReach } from '../common/site-access';

interface Props {
  name: 'url' | 'heartbeatUrl';
  label: string;
  example: string;
  saved?: string;
  savedFormat?: PushFormat;
}

/** A push address or the heartbeat's. Save and Test each ask the browser for its origin. */
export function AddressField({ name, label, example, saved = '', savedFormat }: Props) {
  const [typed, setTyped] = useState<string>();
  const [chosen, setChosen] = useState<PushFormat>();
  const [result, setResult] = useState<{ done?: string; mistake?: string; answer?: string }>({});
  const address = typedAddress(typed ?? saved);
  const usual = address === saved ? (savedFormat ?? 'ntfy') : formatOf(address);
  const format = name === 'url' ? (chosen ?? usual) : undefined;
  const isChanged = address !== saved || (saved !== '' && format !== undefined && format !== usual);

  async function save() {
    const mistake = address
      ? await savePushAddress(address, format)
      : void (await changePush({ [name]: undefined }));
    if (!mistake) setTyped(undefined);
    setResult(mistake ? { mistake } : { done: t(address ? 'options_saved' : 'push_off') });
  }

  async function test() {
    const mistake =
      mistakeText(address, format) ??
      ((await askToReach(address)) ? undefined : t('options_not_granted'));
    if (mistake) return setResult({ mistake });
    setResult({ done: t('add_on_busy') });
    const { failure, answer } = await sendMessage('testPush', { address, format });
    const done = isChanged ? `${t('push_delivered')} ${t('push_unsaved')}` : t('push_delivered');
    setResult(failure ? { mistake: translate(failure), answer } : { done, answer });
  }

  const lacksPermission = saved !== '' && !isChanged && !mayReach(saved);
  return (
    <fieldset class="address">
      <legend>{label}</legend>
      <div class="row">
        <input
          class="fill"
          name={name === 'url' ? 'pushUrl' : name}
          aria-label={label}
          placeholder={example}
          autoComplete="off"
          spellcheck={false}
          value={typed ?? saved}
          aria-invalid={result.mistake !== undefined}
          onInput={({ currentTarget }) => {
            setTyped(currentTarget.value);
            setResult({ done: t('options_press_enter') });
          }}
          onKeyDown={({ key, isComposing }) => key === 'Enter' && !isComposing && save()}
        />
        {format && (
          <select
            name="pushFormat"
            aria-label={t('push_format')}
            value={format}
            onChange={({ currentTarget }) => setChosen(currentTarget.value as PushFormat)}
          >
            {pushFormats.map((it) => (
              <option key={it} value={it}>
                {t(`push_format_${it}`)}
              </option>
            ))}
          </select>
        )}
        <Button look={isChanged ? 'primary' : undefined} about={label} onPress={save}>
          {t('push_save')}
        </Button>
        <Button about={label} onPress={test}>
          {t('push_test')}
        </Button>
      </div>
      <p class="faint" role="status">
        {result.done}
      </p>
      <Mistake>
        {result.mistake ??
          (lacksPermission ? `${t('push_not_allowed')} ${t('push_save_again')}` : undefined)}
      </Mistake>
      {result.answer && <code class="faint said">{result.answer}</code>}
    </fieldset>
  );
}
