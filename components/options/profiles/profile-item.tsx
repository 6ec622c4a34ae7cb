import { useState } from 'preact/hooks';
import { t } from '@/lib/platform/i18n';
import { checkSource } from '@/lib/profiles/check';
import { changeProfiles } from '@/lib/storage/profiles';
import { Button, Buttons } from '../../common/button';
import { Mistake } from '../../common/fields';
import { downloadText } from '../files';
import { SiteOffer } from './site-offer';

export function ProfileItem(props: { origin: string; source: string; onEdit(): void }) {
  const { origin, source } = props;
  const [isDeleting, setDeleting] = useState(false);
  const { profile } = checkSource(source);
  const fileName = `${origin.replace(/^\w+:\/\//, '').replace(/[^\w.-]+/g, '-')}.profile.json`;

  return (
    <div class="item profile stack" data-profile={origin}>
      <div class="row">
        <p class="fill">
          <strong>{profile?.name}</strong> <span class="faint">{origin}</span>
        </p>
        <Buttons>
          <Button about={origin} onPress={props.onEdit}>
            {t('profiles_edit')}
          </Button>
          <Button about={origin} onPress={() => downloadText(fileName, source)}>
            {t('profiles_export')}
          </Button>
          <Button about={origin} onPress={() => setDeleting(!isDeleting)}>
            {t(isDeleting ? 'profiles_keep' : 'profiles_delete')}
          </Button>
        </Buttons>
      </div>
      {isDeleting && (
        <div class="row notice">
          <p class="fill" role="alert">
            {t('profiles_delete_warning')}
          </p>
          <Button look="danger" about={origin} onPress={() => changeProfiles({ drop: origin })}>
            {t('action_confirm', t('profiles_delete'))}
          </Button>
        </div>
      )}
      {profile ? <SiteOffer origin={origin} /> : <Mistake>{t('profile_trouble_broken')}</Mistake>}
    </div>
  );
}
