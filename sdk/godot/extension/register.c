/* The extension's entry point, which tells Godot of TumbleConnection. */
#include "sdk/godot/extension/methods.h"

enum { PROPERTY_USAGE_NIL_IS_VARIANT = 1 << 17 };

/* Written once, as Godot loads the extension. */
static struct {
    GDExtensionInterfaceGetProcAddress find;
    GDExtensionClassLibraryPtr library;
    void *name, *base;
} extension;

#define GODOT(Type, name) ((GDExtensionInterface##Type)(void (*)(void))extension.find(name))
#define NAME(name) ((GDExtensionStringNamePtr) & (name))

static GDExtensionObjectPtr create(void *unused, GDExtensionBool notifies) {
    (void)unused, (void)notifies;
    GDExtensionObjectPtr object = GODOT(ClassdbConstructObject2, "classdb_construct_object2")(NAME(extension.base));
    Connection *connection = memory_copy(&(Connection){tumble_connect(NULL, NULL)}, sizeof *connection);
    GODOT(ObjectSetInstance, "object_set_instance")(object, NAME(extension.name), connection);
    return object;
}

static void destroy(void *unused, GDExtensionClassInstancePtr instance) {
    (void)unused;
    Connection *connection = instance;
    tumble_destroy(connection->client);
    batches_free(&connection->batches);
    free(connection);
}

static void dispatch(void *method, GDExtensionClassInstancePtr instance, const GDExtensionConstVariantPtr *arguments,
                     GDExtensionInt count, GDExtensionVariantPtr result, GDExtensionCallError *error) {
    Call call = {instance, ((Connection *)instance)->client, (const Variant *const *)arguments, count};
    *(Variant *)result = ((const Method *)method)->run(&call);
    *error = (GDExtensionCallError){call.failed ? GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT : GDEXTENSION_CALL_OK};
    call_end(&call);
}

/* Each takes any arguments and checks them itself, so Godot never calls it by pointers. */
static void add_methods(const Method *methods) {
    void *no_name = variant_name(""), *no_hint = NULL;
    GDExtensionPropertyInfo result = {
        .name = NAME(no_name), NAME(no_name), .hint_string = NAME(no_hint), PROPERTY_USAGE_NIL_IS_VARIANT};
    for (const Method *method = methods; method->name; method++) {
        void *name = variant_name(method->name);
        GODOT(ClassdbRegisterExtensionClassMethod, "classdb_register_extension_class_method")
        (extension.library, NAME(extension.name),
         &(GDExtensionClassMethodInfo){NAME(name), (void *)method, dispatch, NULL,
                                       GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG, true, &result});
    }
}

static void initialize(void *unused, GDExtensionInitializationLevel level) {
    (void)unused;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    variants_start(extension.find);
    extension.name = variant_name("TumbleConnection");
    extension.base = variant_name("RefCounted");
    GODOT(ClassdbRegisterExtensionClass4, "classdb_register_extension_class4")
    (extension.library, NAME(extension.name), NAME(extension.base),
     &(GDExtensionClassCreationInfo4){
         .is_exposed = true, .create_instance_func = create, .free_instance_func = destroy});
    add_methods(own_methods);
    add_methods(generated_methods);
    void *no_enum = variant_name("");
    for (const Constant *constant = generated_constants; constant->name; constant++) {
        void *name = variant_name(constant->name);
        GODOT(ClassdbRegisterExtensionClassIntegerConstant, "classdb_register_extension_class_integer_constant")
        (extension.library, NAME(extension.name), NAME(no_enum), NAME(name), constant->value, false);
    }
}

static void deinitialize(void *unused, GDExtensionInitializationLevel level) {
    (void)unused;
    if (level == GDEXTENSION_INITIALIZATION_SCENE)
        GODOT(ClassdbUnregisterExtensionClass, "classdb_unregister_extension_class")
    (extension.library, NAME(extension.name));
}

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

EXPORTED GDExtensionBool tumble_godot_start(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                                            GDExtensionInitialization *start);

GDExtensionBool tumble_godot_start(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                                   GDExtensionInitialization *start) {
    extension.find = find;
    extension.library = library;
    *start = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
    return true;
}
