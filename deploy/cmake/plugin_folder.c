// Debian's libwebsockets looks for its libuv plugin only in the folder where Debian would have installed it.
// Linked into programs when setup.sh unpacked the plugin elsewhere, this definition takes the place of the
// library's own, and calls that with the right folder.
#include <dlfcn.h>
#include <libwebsockets.h>

__attribute__((visibility("default"))) int lws_plugins_init(struct lws_plugin **plugins,
                                                            const char *const *folders, const char *kind,
                                                            const char *filter, each_plugin_cb_t each,
                                                            void *context) {
    (void)folders;
    static const char *const UNPACKED[] = {AMBIT_PLUGIN_FOLDER, NULL};
    __typeof__(&lws_plugins_init) original = dlsym(RTLD_NEXT, "lws_plugins_init");
    return original ? original(plugins, UNPACKED, kind, filter, each, context) : 1;
}
