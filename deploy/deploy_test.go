// Package deploy_test checks that the manifests fit each other and the service.
package deploy_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/driftgate/driftgate/internal/service"
	"github.com/driftgate/driftgate/internal/service/board"
)

// manifest has the fields that the tests read, of a ConfigMap, a Deployment, a Service or a CronJob.
type manifest[Spec any] struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct{ Name string }
	Data       map[string]string
	Spec       Spec
}

type pod struct {
	Metadata struct{ Labels map[string]string }
	Spec     struct {
		Containers []container
		Volumes    []volume
	}
}

type volume struct {
	Name      string
	ConfigMap struct{ Name string } `yaml:"configMap"`
	EmptyDir  *struct{}             `yaml:"emptyDir"`
}

type container struct {
	Args []string
	Env  []struct {
		Name      string
		ValueFrom struct {
			FieldRef struct {
				FieldPath string `yaml:"fieldPath"`
			} `yaml:"fieldRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name          string
		ContainerPort int `yaml:"containerPort"`
	}
	VolumeMounts []struct {
		Name      string
		MountPath string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	LivenessProbe  probe `yaml:"livenessProbe"`
	ReadinessProbe probe `yaml:"readinessProbe"`
}

type probe struct {
	HTTPGet struct{ Path, Port string } `yaml:"httpGet"`
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decode[Spec any](t *testing.T, file string, document int, apiVersion, kind string) manifest[Spec] {
	t.Helper()
	content, err := os.ReadFile(file)
	must(t, err)
	var m manifest[Spec]
	must(t, yaml.Unmarshal([]byte(strings.Split(string(content), "\n---")[document]), &m))
	if m.APIVersion != apiVersion || m.Kind != kind {
		t.Fatalf("%s holds a %s of %s, want a %s of %s", file, m.Kind, m.APIVersion, kind, apiVersion)
	}
	return m
}

// configOf reads the config as the pod's container would find it, and checks that it can write its cache.
func configOf(t *testing.T, p pod) *service.Config {
	t.Helper()
	configMap, container := decode[struct{}](t, "config.yaml", 0, "v1", "ConfigMap"), p.Spec.Containers[0]
	mounted := map[string]volume{}
	for _, mount := range container.VolumeMounts {
		for _, volume := range p.Spec.Volumes {
			if volume.Name == mount.Name {
				mounted[mount.MountPath] = volume
			}
		}
	}
	folder, name := path.Split(strings.TrimPrefix(container.Args[1], "--config="))
	if mounted[path.Clean(folder)].ConfigMap.Name != configMap.Metadata.Name {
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
	spec := decode[struct {
		Replicas int
		Strategy struct{ Type string }
		Selector struct {
			MatchLabels map[string]string `yaml:"matchLabels"`
		}
		Template pod
	}](t, "deployment.yaml", 0, "apps/v1", "Deployment").Spec
	front := decode[struct {
		Selector map[string]string
		Ports    []struct {
			TargetPort string `yaml:"targetPort"`
		}
	}](t, "deployment.yaml", 1, "v1", "Service").Spec
	config, container := configOf(t, spec.Template), spec.Template.Spec.Containers[0]
	if spec.Replicas != 1 || spec.Strategy.Type != "Recreate" {
		t.Error("two processes could run at once")
	}
	labels := spec.Template.Metadata.Labels
	if len(labels) == 0 || !maps.Equal(spec.Selector.MatchLabels, labels) || !maps.Equal(front.Selector, labels) {
		t.Error("a selector misses the pod")
	}
	port := container.Ports[0]
	if config.Listen != fmt.Sprint(":", port.ContainerPort) || front.Ports[0].TargetPort != port.Name {
		t.Errorf("the Service does not lead to %s", config.Listen)
	}
	handler := board.Handler(board.Backend{Board: board.New(time.Minute), Token: config.PagesToken, Ready: func() bool { return true }})
	for _, probe := range []probe{container.LivenessProbe, container.ReadinessProbe} {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, probe.HTTPGet.Path, nil))
		if answer.Code != http.StatusOK || probe.HTTPGet.Port != port.Name {
			t.Errorf("the probe of %s on port %s gets %d", probe.HTTPGet.Path, probe.HTTPGet.Port, answer.Code)
		}
	}
}

func TestCronJob(t *testing.T) {
	spec := decode[struct {
		ConcurrencyPolicy string `yaml:"concurrencyPolicy"`
		JobTemplate       struct {
			Spec struct {
				CompletionMode string `yaml:"completionMode"`
				Completions    int
				Template       pod
			}
		} `yaml:"jobTemplate"`
	}](t, "cronjob.yaml", 0, "batch/v1", "CronJob").Spec
	job := spec.JobTemplate.Spec
	configOf(t, job.Template)
	if spec.ConcurrencyPolicy != "Forbid" || job.CompletionMode != "Indexed" {
		t.Error("two processes could take the same repository")
	}
	container := job.Template.Spec.Containers[0]
	index := container.Env[0]
	shard := fmt.Sprintf("--shard=$(%s)/%d", index.Name, job.Completions)
	if !slices.Contains(container.Args, "--once") || !slices.Contains(container.Args, shard) ||
		index.ValueFrom.FieldRef.FieldPath != "metadata.annotations['batch.kubernetes.io/job-completion-index']" {
		t.Errorf("want --once and %s, with the Job's index; got %q", shard, container.Args)
	}
}
