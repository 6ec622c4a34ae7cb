import { useState } from 'preact/hooks';
import type { Model } from '@/lib/model/action';
import { type Failure, failureOf } from '@/lib/model/failure';
import type { SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { failureText, t } from '@/lib/platform/i18n';
import { Button } from './button';

/** Lets the user choose a model from the app's own list, which is read only when they ask. */
export function useModelPicker({ server, session }: SessionProps) {
  const [list, setList] = useState<{ models?: Model[]; failure?: Failure }>();
  const [model, setModel] = useState<Model>();
  const { models = [], failure } = list ?? {};
  const load = async () =>
    setList(
      await commandsFor(server, session)
        .listModels()
        .catch((error) => ({ failure: failureOf(error) })),
    );

  const button = server.hasModels && !list?.models && (
    <Button onPress={load}>{t('action_other_model')}</Button>
  );
  const field = list && (
    <>
      {failure && <p role="alert">{failureText(failure)}</p>}
      {list.models && (
        <label class="row">
          <span class="faint">{t('note_model')}</span>
          <select
            class="fill"
            onChange={({ currentTarget }) => setModel(models[currentTarget.selectedIndex - 1])}
          >
            <option>{t('note_same_model')}</option>
            {models.map(({ id, provider, name }) => (
              <option key={`${provider} ${id}`}>{provider ? `${name} (${provider})` : name}</option>
            ))}
          </select>
        </label>
      )}
    </>
  );
  return { model, button, field };
}
