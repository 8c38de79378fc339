/* The MaterialX reader. With an odd first byte, the rest lies inside a surface, where the inputs are. */
#include <stdlib.h>
#include <string.h>

#include "base/options.h"
#include "io/mtlx.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char START[] = "<materialx colorspace='acescg'><open_pbr_surface><input name='";
    static const char END[] = "'/></open_pbr_surface></materialx>";
    if (!size) return 0;
    size_t before = data[0] & 1 ? sizeof START - 1 : 0, after = before ? sizeof END - 1 : 0;
    Bytes content = {malloc(before + size + after), before + size - 1 + after};
    if (!content.data) return 0;
    memcpy(mempcpy(mempcpy(content.data, START, before), data + 1, size - 1), END, after);

    photic_material_options material;
    photic_error error;
    photic_status status = mtlx_read(content, &material, &error);
    free(content.data);
    if (status == PHOTIC_OK ? options_check(PHOTIC_GROUP_MATERIAL, &material, NULL) != PHOTIC_OK
                            : status != PHOTIC_INVALID)
        abort();
    return 0;
}
