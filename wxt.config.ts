import { defineConfig } from 'wxt';
import { loopbackPatterns } from './lib/model/origins';
import { version } from './package.json';

export default defineConfig({
  manifestVersion: 3,
  imports: false,
  modules: ['@wxt-dev/webextension-polyfill'],
  zip: {
    // WXT's own name would take the build's hash from `version_name`.
    artifactTemplate: `unstick-${version}-{{browser}}.zip`,
    excludeSources: ['test/**', 'screenshots/**', 'docs/images/**'],
  },
  manifest: ({ browser }) => ({
    name: 'Unstick',
    description: '__MSG_description__',
    default_locale: 'en',
    permissions: [
      'activeTab',
      'alarms',
      'declarativeNetRequestWithHostAccess',
      'notifications',
      ...(browser === 'firefox' ? [] : ['power']),
      'scripting',
      'storage',
      'webRequest',
    ],
    host_permissions: loopbackPatterns,
    optional_host_permissions: ['http://*/*', 'https://*/*'],
    // Declared here because WXT's own content scripts announce themselves to every page.
    content_scripts: [{ matches: loopbackPatterns, js: ['detect.js'] }],
    // Firefox's default would upgrade requests to a LAN server's http:// to https://.
    content_security_policy: { extension_pages: "script-src 'self'; object-src 'self'" },
    commands: {
      'force-stop': {
        // On Windows, Firefox takes Alt+Shift+S for its History menu.
        suggested_key: {
          default: 'Alt+Shift+S',
          ...(browser === 'firefox' && { windows: 'Alt+Shift+X' }),
        },
        description: '__MSG_shortcut__',
      },
    },
    ...(browser === 'firefox'
      ? {
          browser_specific_settings: {
            gecko: {
              id: '{7b0c5f0e-3d52-4c0b-9a55-6f1f6d1c8e42}',
              strict_min_version: '140.0',
              // Mozilla counts whatever leaves the browser, even for the user's own server or push address.
              data_collection_permissions: {
                required: [
                  'authenticationInfo',
                  'browsingActivity',
                  'personalCommunications',
                  'websiteContent',
                ],
              },
            },
          },
        }
      : {
          minimum_chrome_version: '123',
          // See lib/content/replace-worker.ts. Its address changes, so that no site can probe for it.
          web_accessible_resources: [
            { resources: ['reload.html'], matches: ['*://*/*'], use_dynamic_url: true },
          ],
        }),
  }),
});
