// Package deploy_test checks the manifests against Kubernetes's types and against the service.
package deploy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	apps "k8s.io/api/apps/v1"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/driftgate/driftgate/internal/service"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/service/web"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// decode is as strict as the API server: no key may be unknown, repeated or in the wrong case.
func decode[Object any](t *testing.T, file string, document int, apiVersion, kind string) *Object {
	t.Helper()
	content, err := os.ReadFile(file)
	must(t, err)
	encoded, err := yaml.YAMLToJSONStrict([]byte(strings.Split(string(content), "\n---")[document]))
	must(t, err)
	var object Object
	var declared meta.TypeMeta
	problems, err := json.UnmarshalStrict(encoded, &object)
	must(t, err)
	must(t, json.UnmarshalCaseSensitivePreserveInts(encoded, &declared))
	if len(problems) > 0 || declared != (meta.TypeMeta{APIVersion: apiVersion, Kind: kind}) {
		t.Fatalf("%s: %v in a %+v", file, problems, declared)
	}
	return &object
}

// configOf reads the config as the pod's container would find it, and checks that it can write its cache.
func configOf(t *testing.T, pod *core.PodSpec) *service.Config {
	t.Helper()
	configMap, container := decode[core.ConfigMap](t, "config.yaml", 0, "v1", "ConfigMap"), &pod.Containers[0]
	mounted := map[string]core.VolumeSource{}
	for _, mount := range container.VolumeMounts {
		for _, volume := range pod.Volumes {
			if volume.Name == mount.Name {
				mounted[mount.MountPath] = volume.VolumeSource
			}
		}
	}
	folder, name := path.Split(strings.TrimPrefix(container.Args[1], "--config="))
	if source := mounted[path.Clean(folder)].ConfigMap; source == nil || source.Name != configMap.Name {
		t.Fatalf("the config is not mounted at %s", folder)
	}
	file := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(file, []byte(configMap.Data[name]), 0o600))
	config, err := service.ReadConfig(file, service.Environment{Getenv: func(string) string { return "secret" }, Serving: true})
	must(t, err)
	if mounted[config.Cache].EmptyDir == nil {
		t.Errorf("nothing writable is mounted at %s", config.Cache)
	}
	return config
}

func TestDeployment(t *testing.T) {
	spec := decode[apps.Deployment](t, "deployment.yaml", 0, "apps/v1", "Deployment").Spec
	front := decode[core.Service](t, "deployment.yaml", 1, "v1", "Service").Spec
	config, container := configOf(t, &spec.Template.Spec), spec.Template.Spec.Containers[0]
	if *spec.Replicas != 1 || spec.Strategy.Type != apps.RecreateDeploymentStrategyType {
		t.Error("two processes could run at once")
	}
	if !labels.Equals(spec.Selector.MatchLabels, spec.Template.Labels) || !labels.Equals(front.Selector, spec.Template.Labels) {
		t.Error("a selector misses the pod")
	}
	port := container.Ports[0]
	if config.Listen != fmt.Sprint(":", port.ContainerPort) || front.Ports[0].TargetPort.StrVal != port.Name {
		t.Errorf("the Service does not lead to %s", config.Listen)
	}
	handler := web.Handler(web.Backend{Board: board.New(time.Minute), Token: config.PagesToken, Ready: func() bool { return true }})
	for _, probe := range []*core.Probe{container.LivenessProbe, container.ReadinessProbe} {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, probe.HTTPGet.Path, nil))
		if answer.Code != http.StatusOK || probe.HTTPGet.Port.StrVal != port.Name {
			t.Errorf("the probe of %s on port %s gets %d", probe.HTTPGet.Path, probe.HTTPGet.Port.StrVal, answer.Code)
		}
	}
}

func TestCronJob(t *testing.T) {
	spec := decode[batch.CronJob](t, "cronjob.yaml", 0, "batch/v1", "CronJob").Spec
	job := spec.JobTemplate.Spec
	configOf(t, &job.Template.Spec)
	if spec.ConcurrencyPolicy != batch.ForbidConcurrent || *job.CompletionMode != batch.IndexedCompletion {
		t.Error("two processes could take the same repository")
	}
	container := job.Template.Spec.Containers[0]
	index := container.Env[0]
	shard := fmt.Sprintf("--shard=$(%s)/%d", index.Name, *job.Completions)
	if !slices.Contains(container.Args, "--once") || !slices.Contains(container.Args, shard) ||
		index.ValueFrom.FieldRef.FieldPath != "metadata.annotations['"+batch.JobCompletionIndexAnnotation+"']" {
		t.Errorf("want --once and %s, with the Job's index; got %q", shard, container.Args)
	}
}
