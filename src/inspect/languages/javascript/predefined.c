/* The names that JavaScript supplies, in any version and on any platform. */
#include "common/words.h"
#include "inspect/languages/javascript/names.h"

static const char node_modules[] =
    "assert async_hooks buffer child_process cluster console constants crypto dgram "
    "diagnostics_channel dns domain events fs http http2 https inspector module net os path "
    "perf_hooks process punycode querystring quic readline repl sea sqlite stream string_decoder "
    "sys test timers tls trace_events tty url util v8 vm wasi worker_threads zlib";

/* Those of the language, Node, browsers, workers and test runners. */
static const char script_globals[] =
    "$ AI AICreateMonitor AITextSession AbortController AbortSignal AbsoluteOrientationSensor "
    "AbstractRange Accelerometer ActiveXObject AggregateError AnalyserNode Animation "
    "AnimationEffect AnimationTimeline Array ArrayBuffer AsyncDisposableStack AsyncIterator "
    "Atomics Attr AuthenticatorAssertionResponse AuthenticatorAttestationResponse "
    "AuthenticatorResponse BackgroundFetchManager BackgroundFetchRecord "
    "BackgroundFetchRegistration BarProp BarcodeDetector BaseAudioContext BatteryManager BigInt "
    "BigInt64Array BigUint64Array BiquadFilterNode Blob Boolean BroadcastChannel "
    "BrowserCaptureMediaStreamTrack Buffer Bun ByteLengthQueuingStrategy CDATASection "
    "CSPViolationReportBody Cache CacheStorage CanvasCaptureMediaStream "
    "CanvasCaptureMediaStreamTrack CanvasGradient CanvasPattern CanvasRenderingContext2D "
    "CaptureController CaretPosition ChannelMergerNode ChannelSplitterNode ChapterInformation "
    "CharacterData Client Clients Clipboard ClipboardItem CloseWatcher Comment CompressionStream "
    "ConstantSourceNode ConvolverNode CookieDeprecationLabel CookieStore CookieStoreManager "
    "CountQueuingStrategy CrashReportContext CreateMonitor Credential CredentialsContainer "
    "CropTarget Crypto CryptoKey CustomElementRegistry CustomStateSet DataTransfer "
    "DataTransferItem DataTransferItemList DataView Date DecompressionStream "
    "DedicatedWorkerGlobalScope DelayNode DelegatedInkTrailPresenter Deno "
    "DeviceMotionEventAcceleration DeviceMotionEventRotationRate DevicePosture DigitalCredential "
    "DisposableStack Document DocumentFragment DocumentPictureInPicture DocumentTimeline "
    "DocumentType DynamicsCompressorNode EditContext Element ElementImage ElementInternals "
    "EncodedAudioChunk EncodedVideoChunk Error EvalError EventCounts EventSource EventTarget "
    "External EyeDropper FeaturePolicy FederatedCredential Fence FencedFrameConfig "
    "FetchLaterResult File FileList FileReader FileReaderSync FinalizationRegistry Float16Array "
    "Float32Array Float64Array FontData FontFace FontFaceSet FormData FragmentDirective Function "
    "GainNode Gamepad GamepadButton GamepadHapticActuator GamepadPose Geolocation "
    "GeolocationCoordinates GeolocationPosition GeolocationPositionError GravitySensor Gyroscope "
    "HID HIDDevice Headers Highlight HighlightRegistry History IIRFilterNode IdentityCredential "
    "IdentityCredentialError IdentityProvider IdleDeadline IdleDetector Image ImageBitmap "
    "ImageBitmapRenderingContext ImageCapture ImageData ImageDecoder ImageTrack ImageTrackList "
    "Infinity Ink InputDeviceCapabilities InputDeviceInfo Int16Array Int32Array Int8Array "
    "IntegrityViolationReportBody InteractionContentfulPaint IntersectionObserverEntry Intl "
    "Iterator JSON Keyboard KeyboardLayoutMap KeyframeEffect LanguageDetector LanguageModel "
    "LargestContentfulPaint LaunchParams LaunchQueue LayoutShift LayoutShiftAttribution "
    "LinearAccelerationSensor Location Lock LockManager Map Math MathMLAnchorElement "
    "MathMLElement MessageChannel MessagePort MimeType MimeTypeArray ModelContext "
    "ModelGenericSession ModelManager MutationRecord NaN NamedNodeMap NetworkInformation Node "
    "NodeFilter NodeIterator NodeList NodeRange NotRestoredReasonDetails NotRestoredReasons "
    "Notification Number OTPCredential Object Observable OfflineAudioContext OffscreenCanvas "
    "OffscreenCanvasRenderingContext2D OpaqueRange Option OrientationSensor Origin OscillatorNode "
    "OverconstrainedError PERSISTENT PannerNode PasswordCredential Path2D PeriodicSyncManager "
    "PeriodicWave PermissionStatus Permissions PermissionsPolicy PictureInPictureWindow Plugin "
    "PluginArray PressureRecord ProcessingInstruction Profiler Promise ProtectedAudience Proxy "
    "PublicKeyCredential PushManager PushMessageData PushSubscription PushSubscriptionOptions "
    "QUnit QuotaExceededError RadioNodeList Range RangeError React ReadableByteStreamController "
    "ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest "
    "ReadableStreamDefaultController ReadableStreamDefaultReader ReferenceError Reflect RegExp "
    "RelativeOrientationSensor RemotePlayback ReportBody Request ResizeObserverEntry "
    "ResizeObserverSize Response RestrictionTarget Sanitizer Scheduler Scheduling Screen "
    "ScreenDetailed ScreenDetails ScreenOrientation ScriptProcessorNode ScrollTimeline Selection "
    "Sensor Serial SerialPort ServiceWorker ServiceWorkerContainer ServiceWorkerGlobalScope "
    "ServiceWorkerRegistration Set ShadowRoot SharedArrayBuffer SharedStorage "
    "SharedStorageAppendMethod SharedStorageClearMethod SharedStorageDeleteMethod "
    "SharedStorageModifierMethod SharedStorageSetMethod SharedStorageWorklet SharedWorker "
    "SourceBuffer SourceBufferList StaticRange StereoPannerNode Storage StorageBucket "
    "StorageBucketManager StorageManager String StylePropertyMap StylePropertyMapReadOnly "
    "StyleSheet StyleSheetList Subscriber SubtleCrypto Summarizer SuppressedError Symbol "
    "SyncManager SyntaxError TEMPORARY TaskAttributionTiming TaskController TaskSignal Temporal "
    "Text TextDecoder TextDecoderStream TextEncoder TextEncoderStream TextFormat TextMetrics "
    "TextTrack TextTrackCue TextTrackCueList TextTrackList TimeRanges TimelineTrigger "
    "TimelineTriggerRange TimelineTriggerRangeList Touch TouchList TransformStream "
    "TransformStreamDefaultController Translator TreeWalker TrustedHTML TrustedHTMLParserOptions "
    "TrustedParserOptions TrustedScript TrustedScriptURL TrustedTypePolicy "
    "TrustedTypePolicyFactory TypeError URIError URL URLPattern URLSearchParams Uint16Array "
    "Uint32Array Uint8Array Uint8ClampedArray UserActivation VTTCue VTTRegion ValidityState "
    "ViewTimeline ViewTransition ViewTransitionTypeSet Viewport VirtualKeyboard "
    "VisibilityStateEntry VisualViewport WGSLLanguageFeatures WakeLock WakeLockSentinel "
    "WaveShaperNode WeakMap WeakRef WeakSet WebAssembly WebSocket WebSocketError WebSocketStream "
    "WebTransport WebTransportBidirectionalStream WebTransportDatagramDuplexStream "
    "WebTransportDatagramsWritable WebTransportError WebTransportReceiveStream "
    "WebTransportSendGroup WebTransportSendStream Window WindowClient WindowControlsOverlay "
    "Worker WorkerGlobalScope WorkerLocation WorkerNavigator Worklet WritableStream "
    "WritableStreamDefaultController WritableStreamDefaultWriter XMLDocument XMLHttpRequest "
    "XMLHttpRequestEventTarget XMLHttpRequestUpload XMLSerializer XPathEvaluator XPathExpression "
    "XPathResult XSLTProcessor _ addEventListener after afterAll afterEach ai alert arguments "
    "atob before beforeAll beforeEach blur browser btoa caches cancelAnimationFrame "
    "cancelIdleCallback chrome clearImmediate clearInterval clearTimeout clientInformation "
    "clients close closed confirm console context cookieStore crashReport createImageBitmap "
    "credentialless crossOriginIsolated crypto customElements decodeURI decodeURIComponent define "
    "describe devicePixelRatio document documentPictureInPicture encodeURI encodeURIComponent "
    "escape eval event expect expectAsync exports external fail fdescribe fence fetch fetchLater "
    "find fit focus fonts frameElement frames gc getComputedStyle getScreenDetails getSelection "
    "global globalThis history importScripts indexedDB innerHeight innerWidth isFinite isNaN "
    "isSecureContext it jQuery jasmine jest launchQueue length localStorage location locationbar "
    "matchMedia menubar mocha model module moveBy moveTo name navigation navigator "
    "offscreenBuffering open opener origin originAgentCluster outerHeight outerWidth pageXOffset "
    "pageYOffset parent parseFloat parseInt pending performance personalbar postMessage print "
    "process prompt pushManager queryLocalFonts queueMicrotask registration removeEventListener "
    "reportError requestAnimationFrame requestIdleCallback requestResize require resizeBy "
    "resizeTo run runs scheduler screen screenLeft screenTop screenX screenY scroll scrollBy "
    "scrollTo scrollX scrollY scrollbars self serviceWorker sessionStorage setImmediate "
    "setInterval setTimeout setup sharedStorage showDirectoryPicker showOpenFilePicker "
    "showSaveFilePicker skipWaiting specify speechSynthesis spyOn spyOnAllFunctions spyOnProperty "
    "status statusbar stop structuredClone styleMedia suite suiteSetup suiteTeardown teardown "
    "test throwUnless throwUnlessAsync toolbar top trustedTypes undefined unescape vi viewport "
    "visualViewport vitest waits waitsFor webkitRequestFileSystem webkitRequestFileSystemSync "
    "webkitResolveLocalFileSystemSyncURL webkitResolveLocalFileSystemURL when window xcontext "
    "xdescribe xit xspecify xtest";

/* Browsers add to these families all the time. */
static const char *const browser_prefixes[] = {
    "HTML",    "SVG",          "CSS",       "DOM",   "RTC",     "IDB",    "WebGL",
    "GPU",     "XR",           "USB",       "Media", "Audio",   "Video",  "Performance",
    "Payment", "Presentation", "Bluetooth", "MIDI",  "Navigat", "Speech", "FileSystem"};

bool is_script_global(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(browser_prefixes); i++)
        if (text_starts(name, browser_prefixes[i]))
            return true;
    /* The grammar can take a keyword for a name, and bundlers define such as __DEV__. */
    return word_in(name, script_globals) || word_in(name, "await async yield") ||
           text_starts(name, "__") || text_ends(name, "Event") || text_ends(name, "Observer");
}

bool is_node_module(const char *name)
{
    return word_in(name, node_modules);
}

struct strings node_modules_built_in(void)
{
    return text_split(node_modules, ' ');
}
