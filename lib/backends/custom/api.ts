import { t } from '../../i18n';
import { text } from '../../text';
import type { BackendApi } from '../types';
import { ProfileConnection } from './connection';
import { checkSource } from './format/check';
import { misread } from './misread';
import { storedProfiles } from './store';

export default {
  get name() {
    return t('profile_backend');
  },

  async connect({ server }) {
    const { profile } = checkSource((await storedProfiles.getValue())[server.origin] ?? '');
    if (profile?.origin !== server.origin) throw misread(text('profile_trouble_broken'));
    return new ProfileConnection(profile, server);
  },

  onSetUp(listener) {
    storedProfiles.watch((now, before) => {
      listener(Object.keys({ ...before, ...now }).filter((at) => now[at] !== before?.[at]));
    });
  },
} satisfies BackendApi;
